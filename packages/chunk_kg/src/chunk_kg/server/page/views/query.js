// The form that Ask and Search share, and the wait for its reply.
import { forgetReplies } from "api";
import { element, fill, hint } from "dom";
import { go, wanted } from "place";

// `reply()` gives the content for the place's `q`. `guide` stands there until there is one.
export async function showQuery(place, put, { view, action, label, guide, reply }) {
  const text = element("input", { type: "search", value: place.q ?? "", required: true, ariaLabel: label, placeholder: label });
  const date = (name) => element("input", { value: place[name] ?? "", placeholder: "2024 or 2024-03-31", size: 18 });
  const [since, until] = [date("since"), date("until")];
  const period = element(
    "details",
    { open: Boolean(place.since || place.until) },
    element("summary", {}, "Dates of the documents"),
    element("label", {}, "From ", since),
    element("label", {}, "Until ", until),
  );
  const form = element("form", { className: "query" }, text, element("button", {}, action), period);
  form.onsubmit = (event) => {
    event.preventDefault();
    forgetReplies();
    go({ view, q: text.value, since: since.value.trim(), until: until.value.trim() });
  };
  const result = element("section", { id: "result", ariaLive: "polite" }, hint(place.q ? "Reading…" : guide));
  const hadFocus = document.activeElement?.closest("form.query");
  put(element("h1", { className: "unseen" }, action), form, result);
  if (hadFocus) text.focus();
  if (place.q) {
    result.ariaBusy = "true";
    const problem = (error) => element("p", { className: "problem", role: "alert" }, `Error: ${error.message}`);
    fill(result, await reply().catch(problem));
    result.ariaBusy = "false";
  }
  return place.q ? text : wanted(text);
}
