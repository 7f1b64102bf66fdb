//! The formats: their classic class names, their microformats2 names and their RDF terms.
//!
//! The terms are those of Apache Any23, and so of Web Data Commons.

use super::format::Shape::{self, Card, Constant, Email, Grouped, Location, Reviewed, Words};
use super::format::{Completion, Field, Format, Group, Kind, Own, Part};

macro_rules! namespaces {
    ($($prefix:ident $iri:literal,)*) => {
        $(macro_rules! $prefix { ($local:literal) => { concat!($iri, $local) }; })*
    };
}

namespaces! {
    dct "http://purl.org/dc/terms/",
    doac "http://ramonantonio.net/doac/0.1/#",
    foaf "http://xmlns.com/foaf/0.1/",
    hl "http://sindice.com/hlisting/0.1/",
    hr "http://vocab.sindice.net/any23#hrecipe/",
    ical "http://www.w3.org/2002/12/cal/icaltzd#",
    mf "http://microformats.org/profile/",
    rev "http://purl.org/stuff/rev#",
    revagg "http://purl.org/stuff/revagg#",
    vcard "http://www.w3.org/2006/vcard/ns#",
    wo "http://purl.org/ontology/wo/",
}

/// Where the terms go that have no classic twin.
pub(super) const PROFILE: &str = mf!("");
/// Links an item to one that is inside it, but in none of its properties.
pub(super) const CHILD: &str = mf!("child");
pub(super) const VALUE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#value";
pub(super) const TAG: &str = mf!("tag");
pub(super) const PERSON: &str = foaf!("Person");
pub(super) const CALENDAR: &str = ical!("Vcalendar");
pub(super) const COMPONENT: &str = ical!("component");
pub(super) const FULL_NAME: &str = vcard!("fn");
pub(super) const NICKNAME: &str = vcard!("nickname");
pub(super) const ORGANIZATION_NAME: &str = vcard!("organization-name");
pub(super) const COORDINATES: [&str; 3] = [vcard!("latitude"), vcard!("longitude"), vcard!("altitude")];
/// The parts of a full name, in order.
pub(super) const NAME_PARTS: [&str; 5] = [
    vcard!("honorific-prefix"),
    vcard!("given-name"),
    vcard!("additional-name"),
    vcard!("family-name"),
    vcard!("honorific-suffix"),
];
pub(super) const TELEPHONE_TYPES: [(&str, &str); 5] = [
    ("home", vcard!("homeTel")),
    ("work", vcard!("workTel")),
    ("cell", vcard!("mobileTel")),
    ("mobile", vcard!("mobileTel")),
    ("fax", vcard!("fax")),
];

/// The `u-` properties of the microformats2 vocabularies that have no row, since their names say it all.
#[rustfmt::skip]
pub(super) const URL_PROPERTIES: &[&str] = &[
    "url", "uid", "photo", "logo", "audio", "video", "featured", "impp", "author", "category", "location", "comment",
    "syndication", "in-reply-to", "like", "like-of", "repost", "repost-of", "bookmark-of", "listen-of", "watch-of",
    "read-of", "follow-of", "quotation-of", "translation-of", "mention-of", "tag-of", "checkin", "pronoun", "identifier",
];

/// The index in [`FORMATS`] of the format that a review's `item` implies.
pub(super) const ITEM: usize = 0;

pub(super) static FORMATS: [Format; 23] = [
    Format::new(["", "h-item"], mf!("h-item"), ITEM_FIELDS).transparent(),
    Format::new(["vcard", "h-card"], vcard!("VCard"), CARD)
        .including(&[("adr", vcard!("adr")), ("geo", vcard!("geo"))])
        .completed_by(Completion::Name),
    Format::new(["adr", "h-adr"], vcard!("Address"), ADR).including(&[("geo", vcard!("geo"))]).transparent(),
    Format::new(["geo", "h-geo"], vcard!("Location"), GEO).completed_by(Completion::Coordinates).transparent(),
    Format::new(["vevent", "h-event"], ical!("Vevent"), EVENT).completed_by(Completion::Component),
    Format::new(["vtodo", ""], ical!("Vtodo"), EVENT).completed_by(Completion::Component).extra(),
    Format::new(["vjournal", ""], ical!("Vjournal"), EVENT).completed_by(Completion::Component).extra(),
    Format::new(["vfreebusy", ""], ical!("Vfreebusy"), EVENT).completed_by(Completion::Component).extra(),
    Format::new(["hlisting", "h-listing"], hl!("Listing"), LISTING).completed_by(Completion::Lister).extra(),
    Format::new(["hrecipe", "h-recipe"], hr!("Recipe"), RECIPE),
    Format::new(["hresume", "h-resume"], foaf!("Person"), RESUME),
    Format::new(["hreview", "h-review"], rev!("Review"), REVIEW),
    Format::new(["hreview-aggregate", "h-review-aggregate"], revagg!("ReviewAggregate"), AGGREGATE),
    Format::new(["biota", ""], wo!("species"), SPECIES).extra(),
    Format::new(["hentry", "h-entry"], mf!("h-entry"), ENTRY),
    Format::new(["hfeed", "h-feed"], mf!("h-feed"), FEED).including(&[("hentry", CHILD)]),
    Format::new(["hnews", "h-news"], mf!("h-news"), NEWS).including(&[("hentry", mf!("entry"))]),
    Format::new(["hproduct", "h-product"], mf!("h-product"), PRODUCT),
    Format::new(["", "h-cite"], mf!("h-cite"), &[]),
    Format::new(["", "h-app"], mf!("h-app"), &[]),
    Format::new(["", "h-food"], mf!("h-food"), &[]),
    Format::new(["", "h-measure"], mf!("h-measure"), &[]),
    Format::new(["", "h-breadcrumb"], mf!("h-breadcrumb"), &[]),
];

const fn p(name: &'static str) -> Field {
    Field::new(Kind::Plain, name)
}

const fn u(name: &'static str) -> Field {
    Field::new(Kind::Url, name)
}

const fn dt(name: &'static str) -> Field {
    Field::new(Kind::Date, name)
}

const fn e(name: &'static str) -> Field {
    Field::new(Kind::Embedded, name)
}

/// A part that is its class and its element's value.
const fn part(class: &'static str, predicate: &'static str, own: Own) -> Part {
    Part { class: Some(class), own: Some((predicate, own)), fields: &[], includes: &[] }
}

pub(super) static NAME: Group = Group { number: 1, link: vcard!("n"), class: vcard!("Name") };
static ADDRESS: Group = Group { number: 2, link: vcard!("adr"), class: vcard!("Address") };
pub(super) static LOCATION: Group = Group { number: 3, link: vcard!("geo"), class: vcard!("Location") };
pub(super) static EMPLOYER: Group = Group { number: 4, link: vcard!("org"), class: vcard!("Organization") };
pub(super) static UNKNOWN_LISTER: Group = Group { number: 5, link: hl!("lister"), class: hl!("Lister") };

const CARD: &[Field] = &[
    p("name").class("fn").single().gives(FULL_NAME, Words),
    u("url").iri(vcard!("url")),
    u("photo").iri(vcard!("photo")),
    u("email").gives(vcard!("email"), Email),
    p("tel").gives(vcard!("tel"), Shape::Telephone),
    p("org").gives(vcard!("org"), Shape::Part(&ORGANIZATION)),
    p("adr").gives(vcard!("adr"), Shape::Part(&LABEL)),
    p("geo").gives(vcard!("geo"), Location),
    p("job-title").class("title").text(vcard!("title")),
    p("title").modern().text(vcard!("title")),
    p("role").text(vcard!("role")),
    p("note").text(vcard!("note")),
    p("category").text(vcard!("category")),
    p("honorific-prefix").gives(NAME_PARTS[0], Grouped(&NAME)),
    p("given-name").gives(NAME_PARTS[1], Grouped(&NAME)),
    p("additional-name").gives(NAME_PARTS[2], Grouped(&NAME)),
    p("family-name").gives(NAME_PARTS[3], Grouped(&NAME)),
    p("honorific-suffix").gives(NAME_PARTS[4], Grouped(&NAME)),
    p("nickname").gives(NICKNAME, Grouped(&NAME)),
    p("organization-name").gives(ORGANIZATION_NAME, Grouped(&EMPLOYER)),
    p("organization-unit").gives(vcard!("organization-unit"), Grouped(&EMPLOYER)),
    p("post-office-box").gives(vcard!("post-office-box"), Grouped(&ADDRESS)),
    p("extended-address").gives(vcard!("extended-address"), Grouped(&ADDRESS)),
    p("street-address").gives(vcard!("street-address"), Grouped(&ADDRESS)),
    p("locality").gives(vcard!("locality"), Grouped(&ADDRESS)),
    p("region").gives(vcard!("region"), Grouped(&ADDRESS)),
    p("postal-code").gives(vcard!("postal-code"), Grouped(&ADDRESS)),
    p("country-name").gives(vcard!("country-name"), Grouped(&ADDRESS)),
    p("latitude").gives(COORDINATES[0], Grouped(&LOCATION)),
    p("longitude").gives(COORDINATES[1], Grouped(&LOCATION)),
    p("altitude").modern().gives(COORDINATES[2], Grouped(&LOCATION)),
    u("logo").iri(vcard!("logo")),
    u("sound").iri(vcard!("sound")),
    u("uid").single().text(vcard!("uid")),
    dt("bday").single().text(vcard!("bday")),
    dt("rev").single().text(vcard!("rev")),
    p("tz").single().text(vcard!("tz")),
    p("sort-string").single().text(vcard!("sort-string")),
    p("class").single().text(vcard!("class")),
    p("label").text(vcard!("label")),
    p("mailer").text(vcard!("mailer")),
    p("key").gives(vcard!("key"), Shape::Natural),
    p("agent").gives(vcard!("agent"), Card),
];

static ORGANIZATION: Part = Part {
    fields: &[
        p("organization-name").gives(ORGANIZATION_NAME, Words),
        p("organization-unit").gives(vcard!("organization-unit"), Words),
    ],
    ..part(vcard!("Organization"), ORGANIZATION_NAME, Own::Value)
};

/// An address that is only text.
static LABEL: Part = part(vcard!("Address"), vcard!("label"), Own::Value);

const ADR: &[Field] = &[
    p("street-address").text(vcard!("street-address")),
    p("locality").text(vcard!("locality")),
    p("region").text(vcard!("region")),
    p("postal-code").text(vcard!("postal-code")),
    p("country-name").text(vcard!("country-name")),
    p("post-office-box").text(vcard!("post-office-box")),
    p("extended-address").text(vcard!("extended-address")),
    p("type").extra().text(vcard!("addressType")),
    p("label").modern().text(vcard!("label")),
    p("geo").modern().gives(vcard!("geo"), Location),
    p("latitude").modern().gives(COORDINATES[0], Grouped(&LOCATION)),
    p("longitude").modern().gives(COORDINATES[1], Grouped(&LOCATION)),
    p("altitude").modern().gives(COORDINATES[2], Grouped(&LOCATION)),
];

const GEO: &[Field] = &[
    p("latitude").single().text(COORDINATES[0]),
    p("longitude").single().text(COORDINATES[1]),
    p("altitude").modern().text(COORDINATES[2]),
];

const EVENT: &[Field] = &[
    p("name").class("summary").single().text(ical!("summary")),
    dt("start").class("dtstart").single().gives(ical!("dtstart"), Shape::Date),
    dt("end").class("dtend").single().gives(ical!("dtend"), Shape::Date),
    u("url").single().iri(ical!("url")),
    p("location").single().text(ical!("location")),
    p("description").single().text(ical!("description")),
    e("content").modern().text(ical!("description")),
    p("category").text(ical!("categories")),
    dt("duration").single().text(ical!("duration")),
    p("location").class("geo").gives(ical!("geo"), Location),
    p("organizer").gives(ical!("organizer"), Shape::Part(&CALENDAR_USER)),
    p("attendee").gives(ical!("attendee"), Shape::Part(&CALENDAR_USER)),
    p("contact").text(ical!("contact")),
    dt("dtstamp").extra().single().gives(ical!("dtstamp"), Shape::Date),
    dt("due").extra().single().gives(ical!("due"), Shape::Date),
    u("uid").extra().single().text(ical!("uid")),
    p("class").extra().single().text(ical!("class")),
    p("transp").extra().single().text(ical!("transp")),
    p("status").extra().single().text(ical!("status")),
    p("rrule").extra().gives(ical!("rrule"), Shape::Part(&RECURRENCE)),
];

static CALENDAR_USER: Part =
    Part { class: None, own: Some((ical!("calAddress"), Own::Address)), fields: &[], includes: &[] };

static RECURRENCE: Part = Part {
    class: Some(ical!("DomainOf_rrule")),
    own: None,
    fields: &[
        p("freq").single().text(ical!("freq")),
        p("interval").single().text(ical!("interval")),
        p("count").single().text(ical!("count")),
        dt("until").single().gives(ical!("until"), Shape::Date),
        p("byday").text(ical!("byday")),
    ],
    includes: &[],
};

macro_rules! action {
    ($class:literal) => {
        p($class).gives(hl!("action"), Constant(hl!($class)))
    };
}

const LISTING: &[Field] = &[
    p("name").class("summary").single().text(hl!("summary")),
    p("description").single().text(hl!("description")),
    e("content").modern().text(hl!("description")),
    p("price").single().text(hl!("price")),
    dt("listed").class("dtlisted").single().text(hl!("dtlisted")),
    dt("expired").class("dtexpired").single().text(hl!("dtexpired")),
    u("url").rel("bookmark").single().text(hl!("permalink")),
    p("lister").gives(hl!("lister"), Shape::Part(&LISTER)),
    p("item").gives(hl!("item"), Shape::Part(&LISTED_ITEM)),
    action!("sell"),
    action!("rent"),
    action!("trade"),
    action!("meet"),
    action!("announce"),
    action!("offer"),
    action!("wanted"),
    action!("event"),
    action!("service"),
];

static LISTER: Part = Part {
    class: Some(hl!("Lister")),
    own: None,
    fields: &[
        p("name").class("fn").single().gives(hl!("listerName"), Words),
        p("org").single().gives(hl!("listerOrg"), Words),
        u("url").iri(hl!("listerUrl")),
        u("logo").iri(hl!("listerLogo")),
        // A listing's number is a literal, where a card's is an IRI.
        p("tel").text(vcard!("tel")),
        u("email").gives(foaf!("mbox"), Email),
    ],
    includes: &[],
};

static LISTED_ITEM: Part = Part {
    fields: &[
        p("name").class("fn").single().gives(hl!("itemName"), Words),
        u("url").iri(hl!("itemUrl")),
        u("photo").iri(hl!("itemPhoto")),
    ],
    includes: &[("adr", vcard!("adr")), ("geo", vcard!("geo"))],
    ..part(hl!("Item"), hl!("itemName"), Own::Value)
};

const RECIPE: &[Field] = &[
    p("name").class("fn").single().text(hr!("fn")),
    p("ingredient").gives(hr!("ingredient"), Shape::Part(&INGREDIENT)),
    p("yield").single().text(hr!("yield")),
    e("instructions").text(hr!("instructions")),
    dt("duration").gives(hr!("duration"), Shape::Part(&DURATION)),
    u("photo").iri(hr!("photo")),
    p("summary").single().text(hr!("summary")),
    p("author").text(hr!("author")),
    dt("published").single().text(hr!("published")),
    p("nutrition").gives(hr!("nutrition"), Shape::Part(&NUTRITION)),
    p("category").text(hr!("tag")),
    p("category").rel("tag").text(hr!("tag")),
];

static INGREDIENT: Part = Part {
    fields: &[
        p("value").single().text(hr!("ingredientQuantity")),
        p("type").single().text(hr!("ingredientQuantityType")),
    ],
    ..part(hr!("Ingredient"), hr!("ingredientName"), Own::Whole)
};

static DURATION: Part = Part {
    fields: &[p("value-title").single().text(hr!("durationTitle"))],
    ..part(hr!("Duration"), hr!("durationTime"), Own::Whole)
};

static NUTRITION: Part = Part {
    fields: &[p("type").single().text(hr!("nutritionValueType"))],
    ..part(hr!("Nutrition"), hr!("nutritionValue"), Own::Value)
};

const RESUME: &[Field] = &[
    p("summary").single().text(doac!("summary")),
    p("skill").text(doac!("skill")),
    p("skills").extra().gives(doac!("skill"), Shape::List),
    p("contact").gives(foaf!("isPrimaryTopicOf"), Card),
    p("affiliation").gives(doac!("affiliation"), Card),
    p("experience").gives(doac!("experience"), Shape::Part(&STATION)),
    p("education").gives(doac!("education"), Shape::Part(&STATION)),
];

static STATION: Part = Part {
    class: None,
    own: None,
    fields: &[
        p("job-title").class("title").single().text(doac!("title")),
        dt("start").class("dtstart").single().text(doac!("start-date")),
        dt("end").class("dtend").single().text(doac!("end-date")),
        p("name").class("summary").single().text(doac!("organization")),
    ],
    includes: &[],
};

const REVIEW: &[Field] = &[
    p("name").class("summary").single().text(rev!("title")),
    p("rating").single().text(rev!("rating")),
    p("item").item().gives(rev!("hasReview"), Reviewed),
    p("author").class("reviewer").gives(rev!("reviewer"), Card),
    p("reviewer").modern().gives(rev!("reviewer"), Card),
    dt("published").class("dtreviewed").single().text(dct!("date")),
    dt("reviewed").modern().text(dct!("date")),
    e("content").class("description").single().text(rev!("text")),
    p("description").modern().text(rev!("text")),
    p("type").extra().single().text(rev!("type")),
    p("best"),
    p("worst"),
    u("url").rel("bookmark"),
    p("category").rel("tag"),
];

const AGGREGATE: &[Field] = &[
    p("name").class("summary").single().text(rev!("title")),
    p("rating").single().text(rev!("rating")),
    p("item").item().gives(rev!("hasReview"), Reviewed),
    p("average").single().text(revagg!("average")),
    p("best").single().text(revagg!("best")),
    p("worst").single().text(revagg!("worst")),
    p("count").single().text(revagg!("count")),
    p("votes").single().text(revagg!("votes")),
    p("type").extra().single().text(rev!("type")),
];

const ITEM_FIELDS: &[Field] = &[
    p("name").class("fn").single().gives(FULL_NAME, Words),
    u("url").iri(vcard!("url")),
    u("photo").iri(vcard!("photo")),
];

/// A reviewed item that has no name of its own.
pub(super) static REVIEWED: Part =
    Part { class: None, own: Some((FULL_NAME, Own::Value)), fields: ITEM_FIELDS, includes: &[] };

macro_rules! rank {
    ($class:literal, $type:literal, $name:literal) => {
        p($class).single().gives(wo!($class), Shape::Part(&part(wo!($type), wo!($name), Own::Value)))
    };
}

const SPECIES: &[Field] = &[
    p("binomial").single().text(wo!("scientificName")),
    p("vernacular").text(wo!("speciesName")),
    rank!("kingdom", "Kingdom", "kingdomName"),
    rank!("phylum", "Phylum", "phylumName"),
    rank!("class", "Class", "className"),
    rank!("order", "Order", "orderName"),
    rank!("family", "Family", "familyName"),
    rank!("genus", "Genus", "genusName"),
    rank!("species", "Species", "speciesName"),
];

const ENTRY: &[Field] = &[
    p("name").class("entry-title"),
    e("content").class("entry-content"),
    p("summary").class("entry-summary"),
    dt("published"),
    dt("updated"),
    p("author"),
    p("category"),
    p("category").rel("tag"),
    u("url").rel("bookmark"),
    u("uid").modern(),
    p("geo"),
    p("latitude"),
    p("longitude"),
];

const FEED: &[Field] = &[
    p("name").class("site-title"),
    p("summary").class("site-description"),
    p("author"),
    u("url"),
    u("photo"),
    p("category").rel("tag"),
];

const NEWS: &[Field] = &[p("entry"), p("source-org"), p("dateline"), p("geo"), u("principles").rel("principles")];

const PRODUCT: &[Field] = &[
    p("name").class("fn"),
    u("photo"),
    p("brand"),
    p("category"),
    p("category").rel("tag"),
    p("description"),
    u("identifier"),
    u("url"),
    p("review"),
    p("price"),
];
