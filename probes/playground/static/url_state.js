// The experiment is stored in the URL's fragment, so that it can be reloaded, bookmarked and shared.

const SIDES = ["A", "B"];

export function writeUrlState({ variants, corpora, size, text }, { presets }) {
  const parameters = new URLSearchParams();
  for (const side of SIDES) {
    const { tokenizer, pattern, marks } = variants[side];
    if (tokenizer) {
      parameters.set(`${side}.tokenizer`, tokenizer);
    } else {
      const preset = Object.keys(presets).find((name) => presets[name] === pattern);
      parameters.set(`${side}.${preset ? "preset" : "regex"}`, preset ?? pattern);
      if (marks) parameters.set(`${side}.marks`, "on");
    }
  }
  for (const key of corpora) parameters.append("corpus", key);
  parameters.set("size", size);
  parameters.set("text", text);
  history.replaceState(null, "", `#${parameters}`);
}

/** Parse the URL's fragment. `missingValues` lists the values that the server lacks; `corpora` still includes them. */
export function readUrlState(setup) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const missingValues = [];
  const getAvailableValues = (key, description, availableValues) =>
    parameters.getAll(key).filter((value) => {
      const isAvailable = availableValues.includes(value);
      if (!isAvailable) missingValues.push(`the ${description} “\u2068${value.slice(0, 80)}\u2069”`);
      return isAvailable;
    });

  function readVariant(side) {
    const [tokenizer] = getAvailableValues(`${side}.tokenizer`, "tokenizer", setup.tokenizers);
    const [preset] = getAvailableValues(`${side}.preset`, "preset", Object.keys(setup.presets));
    const pattern = preset ? setup.presets[preset] : parameters.get(`${side}.regex`);
    const defaults = setup.variants[side];
    if (pattern !== null) return { tokenizer, pattern, marks: parameters.has(`${side}.marks`) };
    return { tokenizer, pattern: setup.presets[defaults.pattern], marks: defaults.marks };
  }

  getAvailableValues("corpus", "corpus", setup.corpora.map(({ key }) => key));
  return {
    variants: Object.fromEntries(SIDES.map((side) => [side, readVariant(side)])),
    corpora: parameters.getAll("corpus"),
    size: Number(getAvailableValues("size", "vocabulary size", setup.sizes.map(String))[0] ?? setup.size),
    text: parameters.get("text") ?? setup.text,
    missingValues,
  };
}
