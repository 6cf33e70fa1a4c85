/** Places that no zone is named after, and zones that Intl lists under a retired name. */
const OTHER_PLACES: Record<string, string> = {
  "America/New_York":
    "nyc, ny, new york city, boston, washington dc, dc, miami, atlanta, philadelphia, pittsburgh, charlotte, orlando, east coast",
  "America/Chicago": "dallas, houston, austin, minneapolis, nashville, new orleans, st louis, kansas city, texas",
  "America/Denver": "salt lake city, boulder, albuquerque, colorado",
  "America/Los_Angeles": "la, sf, san francisco, seattle, san diego, las vegas, portland, california, west coast",
  "America/Phoenix": "arizona",
  "America/Anchorage": "alaska",
  "America/Toronto": "montreal, ottawa",
  "America/Edmonton": "calgary",
  "America/Sao_Paulo": "rio, rio de janeiro, brasilia",
  "America/Argentina/Buenos_Aires": "buenos aires, argentina",
  "America/Bogota": "colombia, medellin",
  "Pacific/Honolulu": "hawaii",
  "Pacific/Auckland": "wellington, christchurch, new zealand, nz",
  "Europe/London": "uk, britain, british, england, scotland, manchester, edinburgh, glasgow, cardiff, belfast",
  "Europe/Dublin": "ireland, irish, cork",
  "Europe/Berlin": "germany, german, munich, munchen, hamburg, frankfurt, cologne, stuttgart, dusseldorf",
  "Europe/Paris": "france, french, lyon, marseille",
  "Europe/Madrid": "spain, spanish, barcelona, valencia",
  "Europe/Rome": "italy, italian, milan, naples, turin",
  "Europe/Zurich": "switzerland, swiss, geneva, basel, bern",
  "Europe/Amsterdam": "netherlands, dutch, rotterdam, the hague",
  "Europe/Lisbon": "portugal, porto",
  "Europe/Warsaw": "poland, polish, krakow",
  "Europe/Stockholm": "sweden, swedish, gothenburg",
  "Europe/Oslo": "norway",
  "Europe/Copenhagen": "denmark",
  "Europe/Helsinki": "finland",
  "Europe/Vienna": "austria",
  "Europe/Brussels": "belgium",
  "Europe/Athens": "greece",
  "Europe/Istanbul": "turkey, ankara",
  "Europe/Kyiv": "kyiv, kiev, ukraine",
  "Europe/Moscow": "st petersburg, saint petersburg",
  "Africa/Johannesburg": "cape town, south africa",
  "Africa/Lagos": "nigeria, abuja",
  "Africa/Nairobi": "kenya",
  "Africa/Cairo": "egypt",
  "Asia/Jerusalem": "tel aviv, israel",
  "Asia/Dubai": "abu dhabi, uae",
  "Asia/Qatar": "doha",
  "Asia/Karachi": "pakistan, lahore, islamabad",
  "Asia/Kolkata": "kolkata, india, indian, mumbai, delhi, new delhi, bangalore, bengaluru, chennai, hyderabad, pune",
  "Asia/Kathmandu": "kathmandu, nepal",
  "Asia/Yangon": "yangon",
  "Asia/Bangkok": "thailand",
  "Asia/Ho_Chi_Minh": "ho chi minh, ho chi minh city, hanoi, vietnam",
  "Asia/Manila": "philippines",
  "Asia/Shanghai": "china, beijing, shenzhen, guangzhou",
  "Asia/Taipei": "taiwan",
  "Asia/Seoul": "korea, south korea",
  "Asia/Tokyo": "japan, japanese, osaka, kyoto",
  "Australia/Sydney": "canberra",
};

/** Last parts of zone names that nobody means as a place. */
const ORDINARY_WORDS = ["center", "christmas", "easter", "wake", "reunion", "midway", "resolute", "troll"];

let zonesByPlace: Map<string, string> | undefined;

/** Lower case, with no accents and one space between words. */
export function plainName(name: string): string {
  return name
    .normalize("NFD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase()
    .replace(/&/g, " and ")
    .replace(/[\s_,.-]+/g, " ")
    .trim();
}

function listPlaces(): Map<string, string> {
  const places = new Map<string, string>();
  for (const zone of Intl.supportedValuesOf("timeZone")) places.set(plainName(zone.replace(/.*\//, "")), zone);
  for (const word of ORDINARY_WORDS) places.delete(word);
  for (const [zone, names] of Object.entries(OTHER_PLACES))
    for (const name of names.split(", ")) places.set(name, zone);
  return places;
}

export function zoneOfPlace(name: string): string | null {
  zonesByPlace ??= listPlaces();
  return zonesByPlace.get(plainName(name)) ?? null;
}
