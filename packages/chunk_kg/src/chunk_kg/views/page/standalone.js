// The file that `chunk-kg explore` writes.
import { element } from "dom";
import { Explorer } from "explorer/explorer";
import { addressOf, followPlaces } from "place";

const view = JSON.parse(document.getElementById("data").textContent);
const explorer = new Explorer(view);
document.body.append(element("main", {}, explorer.root));
if (!location.hash && view.centre) history.replaceState(null, "", addressOf(explorer.placeOfCentre()));
followPlaces((place) => explorer.show(place));
