// Wording, and matching what is typed with names.

const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };
const INITIALS = /\b[a-z](?:\.[a-z])+\b/g; // "U.S." is one word.
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

export const typeWords = (type) => type.toLowerCase().replaceAll("_", " ");
export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

// Lower-case words without accents or signs, each after a space: "St. Louis" gives " st louis".
export function fold(text) {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/[\p{M}'’]/gu, "")
    .replace(INITIALS, (initials) => `${initials.replaceAll(".", "")} `);
  return ` ${plain.replace(/[^\p{L}\p{N}]+/gu, " ").trim()}`;
}

// A test of folded text: each word that was typed must begin one of its words.
export function matcher(typed = "") {
  const words = fold(typed).split(" ").filter(Boolean);
  const needles = words.map((word) => (UNSPACED_SCRIPT.test(word) ? word : ` ${word}`));
  return (folded) => needles.every((needle) => folded.includes(needle));
}
