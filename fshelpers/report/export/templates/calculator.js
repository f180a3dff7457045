"use strict";
// A field's name could hide a property of the form or the document, so they are asked through their prototypes.
const all = selector => [...Document.prototype.querySelectorAll.call(document, selector)];
const model = JSON.parse(all("script[type='application/json']")[0].textContent);
const fields = all("input, select");

const OF_A_DATE = {
  date: moment => moment.getTime() / 86400000,
  weekday: moment => (moment.getUTCDay() + 6) % 7,
  month: moment => moment.getUTCMonth() + 1,
  hour: moment => moment.getUTCHours(),
};
const OPERATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  exp: Math.exp,
  ln: Math.log,
  at_least: Math.max,
  at_most: Math.min,
  if_reaches: (a, b, then, otherwise) => (a >= b ? then : otherwise),
  of_largest: (...operands) => {
    const leads = operands.slice(0, operands.length / 2);
    return operands[leads.length + leads.indexOf(Math.max(...leads))];
  },
};
const STYLES = {
  label: String,
  percent: value => value.toLocaleString("en", {style: "percent", maximumSignificantDigits: 3}),
  number: value => value.toLocaleString("en", {maximumSignificantDigits: 4}),
};

// A number, the position of a label (-1 for any other), or null for a missing value.
function read(input) {
  const text = fields[input.field].value;
  if (text === "") return null;
  if (!(input.kind in OF_A_DATE)) {
    const number = Number(text);
    return input.sentinels.some(([low, high]) => low <= number && number <= high) ? null : number;
  }
  const part = OF_A_DATE[input.kind](new Date(text + "Z"));
  return input.kind === "date" ? part : (new Map(input.places).get(String(part)) ?? -1);
}

function termOf({knots, values, missing, stepped}, value) {
  if (value === null) return missing;
  if (!knots) return values.at(value);
  const passed = knots.filter(knot => knot <= value).length;
  if (stepped) return values[passed];
  if (passed === 0 || passed === knots.length) return values.at(passed ? -1 : 0);
  const share = (value - knots[passed - 1]) / (knots[passed] - knots[passed - 1]);
  return values[passed - 1] + share * (values[passed] - values[passed - 1]);
}

function valueOf([operation, ...operands], known) {
  if (operation === "name") return known.get(operands[0]);
  if (operation === "number" || operation === "label") return operands[0];
  return OPERATIONS[operation](...operands.map(operand => valueOf(operand, known)));
}

function remarks() {
  const namesOf = test => fields.filter(test).map(field => field.name).join(", ");
  const missing = namesOf(field => field.value === "" && !field.validity.badInput);
  const unreadable = namesOf(field => field.validity.badInput);
  const unusual = namesOf(field => field.validity.rangeOverflow || field.validity.rangeUnderflow);
  return [
    unreadable && `Cannot be read: ${unreadable}.`,
    missing && `Taken as missing: ${missing}.`,
    unusual && `Outside the training range, so check the unit: ${unusual}.`,
  ].join(" ");
}

function show() {
  const values = model.inputs.map(read);
  const known = new Map();
  for (const {name, intercept, terms} of model.sums)
    known.set(name, terms.reduce((sum, term, place) => sum + termOf(term, values[place]), intercept));
  for (const [name, step] of model.steps) known.set(name, valueOf(step, known));
  const isReadable = fields.every(field => !field.validity.badInput);
  all("output").forEach((output, place) => {
    const {name, style} = model.results[place];
    output.dataset.value = known.get(name);
    output.textContent = isReadable ? STYLES[style](known.get(name)) : "–";
  });
  all("#remark")[0].textContent = remarks();
}

window.addEventListener("input", show);
window.addEventListener("submit", event => event.preventDefault());
show();
