"use strict";

// All text goes in through textContent, so a name from a user's file stays text.
function element(tag, text) {
  const made = document.createElement(tag);
  made.textContent = text;
  return made;
}

function hasLane(mask, lane) {
  return (BigInt(mask) >> BigInt(lane) & 1n) === 1n;
}

// A Stepper shows one side's run, an instruction at a time.
class Stepper {
  constructor(side, run) {
    this.run = run;
    this.listing = side.querySelector(".listing");
    side.append(document.getElementById("stepper").content.cloneNode(true));
    this.slider = side.querySelector("input");
    this.counter = side.querySelector("output");
    this.state = side.querySelector(".state");
    this.grid = side.querySelector(".grid");

    this.slider.max = run.steps.length - 1;
    this.slider.addEventListener("input", () => this.show(this.slider.valueAsNumber));
    side.querySelector(".back").addEventListener("click", () => this.show(this.at - 1));
    side.querySelector(".forward").addEventListener("click", () => this.show(this.at + 1));
    for (const line of new Set(run.steps.slice(1).map(step => step.line))) {
      this.listing.children[line].classList.add("ran");
      this.listing.children[line].addEventListener("click", () => this.show(this.nextVisit(line)));
    }
    this.show(run.start);
  }

  nextVisit(line) {
    const later = this.run.steps.findIndex((step, at) => at > this.at && step.line === line);
    return later >= 0 ? later : this.run.steps.findIndex(step => step.line === line);
  }

  show(at) {
    const last = this.run.steps.length - 1;
    this.slider.value = this.at = Math.max(0, Math.min(at, last));
    const step = this.run.steps[this.at];
    this.counter.textContent = this.at === 0 ? "input" : `step ${this.at} of ${last}${this.run.whole ? "" : ", cut short"}`;
    this.markLine(step.line);

    const vectors = step.results.filter(result => result.values.length > 1);
    const shown = vectors.find(result => result.name === this.run.output) ?? vectors[0];
    const scalars = step.results.filter(result => result.values.length === 1);
    this.state.replaceChildren(
      ...(shown ? [this.chooser(step, vectors, shown)] : []),
      element("span", `EXEC = ${step.exec}`),
      ...scalars.map(result => element("span", `${result.name} ← ${result.values[0]}`)));
    this.draw(step, shown);
  }

  markLine(index) {
    this.listing.querySelector(".current")?.classList.remove("current");
    const line = this.listing.children[index];
    if (line) {
      line.classList.add("current");
      this.listing.scrollTop = line.offsetTop - this.listing.clientHeight / 2;
    }
  }

  chooser(step, vectors, shown) {
    const select = document.createElement("select");
    select.ariaLabel = "Register";
    select.append(...vectors.map(result => element("option", result.name)));
    select.selectedIndex = vectors.indexOf(shown);
    select.addEventListener("change", () => this.draw(step, vectors[select.selectedIndex]));
    return select;
  }

  draw(step, vector) {
    this.grid.replaceChildren(...Array.from({length: this.run.lanes}, (_, lane) => this.cell(step, vector, lane)));
  }

  cell(step, vector, lane) {
    const cell = document.createElement("div");
    const source = step.sources?.[lane];
    cell.className = "lane";
    cell.classList.toggle("off", !hasLane(step.exec, lane));
    cell.classList.toggle("changed", hasLane(vector?.changed ?? 0, lane));
    cell.classList.toggle("wrong", hasLane(this.run.wrong, lane));
    cell.append(element("small", lane), element("b", vector?.values[lane] ?? ""));
    if (source !== undefined) {
      cell.append(element("i", `←${source}`));
      cell.addEventListener("pointerenter", () => this.grid.children[source]?.classList.add("source"));
      cell.addEventListener("pointerleave", () => this.grid.children[source]?.classList.remove("source"));
    }
    return cell;
  }
}

for (const data of document.querySelectorAll(".side script")) {
  new Stepper(data.parentElement, JSON.parse(data.textContent));
}
