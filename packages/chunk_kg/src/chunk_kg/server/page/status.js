// The bar that follows the reading of --docs and the loading of the models.
import { get } from "api";
import { button, element, fill } from "dom";
import { counted, number } from "words";

const MILLISECONDS = { busy: 1000, idle: 5000 };

export class StatusBar {
  constructor(refresh) {
    this.words = element("span", { role: "status" });
    this.step = element("span"); // Outside the status, which a screen reader would speak every second.
    this.bar = element("progress", { ariaLabel: "Documents read", hidden: true });
    this.refresh = Object.assign(button("Show what is new", refresh), { hidden: true });
    this.warnings = element("details", { hidden: true }, element("summary"), element("ul"));
    this.root = element("div", { id: "progress" }, this.words, this.step, this.bar, this.refresh, this.warnings);
    this.poll();
  }

  // The view is being drawn from the graph as it is now.
  noteShown() {
    this.shownRevision = this.revision;
    this.refresh.hidden = true;
  }

  async poll() {
    let isBusy = false;
    try {
      const status = await get("status");
      isBusy = status.loading_models || status.ingestion?.state === "reading";
      this.show(status);
    } catch (error) {
      this.say(`No status: ${error.message}.`);
      this.bar.hidden = this.step.hidden = true;
    }
    setTimeout(() => this.poll(), isBusy ? MILLISECONDS.busy : MILLISECONDS.idle);
  }

  // A screen reader speaks at each change.
  say(text) {
    if (this.words.textContent !== text) this.words.textContent = text;
  }

  show(status) {
    const { ingestion } = status;
    this.revision = status.revision;
    if (this.shownRevision === undefined) this.shownRevision = status.revision;
    this.refresh.hidden = this.shownRevision === status.revision;
    this.say(describe(status));

    this.bar.hidden = ingestion?.state !== "reading";
    this.step.hidden = this.bar.hidden || !ingestion.step;
    if (!this.step.hidden) {
      fill(this.step, `This document: step ${ingestion.step}, ${Math.floor(100 * ingestion.step_share)}%.`);
    }
    if (ingestion?.done) Object.assign(this.bar, { max: ingestion.total, value: ingestion.done });

    const warnings = ingestion?.warnings ?? [];
    const [summary, list] = this.warnings.children;
    this.warnings.hidden = !warnings.length;
    if (list.children.length !== warnings.length) {
      fill(summary, counted(warnings.length, "warning"));
      fill(list, warnings.map((warning) => element("li", {}, warning)));
    }
  }
}

function describe({ documents, loading_models: isLoading, ingestion }) {
  const { state, done, total, report, error } = ingestion ?? {};
  const parts = [
    state === "reading" && `Reading documents: ${number(done)} of ${number(total ?? 0)}.`,
    state !== "reading" && `${counted(documents, "document")}.`,
    error && `Reading stopped: ${error}.`,
    report?.failed > 0 && `${number(report.failed)} could not be read.`,
    isLoading && "Loading the models…",
  ];
  return parts.filter(Boolean).join(" ");
}
