// Asks the engine for all that the first screen shows, so that a visitor need not load it until there is work to do.

import { readFileSync, writeFileSync } from "node:fs";
import { catalog, initSync, supply, Watch } from "./generated/quadrop.js";

const path = (name) => new URL(name, import.meta.url);

initSync({ module: readFileSync(path("./generated/quadrop_bg.wasm")) });
supply("patterns.safetensors", readFileSync(path("../models/patterns.safetensors")));
const watch = new Watch("{}");
watch.play(42);
const still = JSON.parse(watch.view(true));
writeFileSync(path("./generated/catalog.json"), JSON.stringify({ ...JSON.parse(catalog()), still }));
