//! Microformats as RDF.

use crate::support::run;
use crate::{assert_graph, run_on};

#[track_caller]
fn check(page: &str, turtle: &str) {
    assert_graph(run_on("mf2rdf", &[], page), turtle);
}

const EVENT_WITH_CARD: &str = r#"<p class="schedule vevent"><span class="summary"><span>Run by <span class="vcard"><a
    class="url fn" href="http://mo.example/">Mo Reed</a> <span class="org">Tides</span></span></span></span></p>"#;

#[test]
fn an_address_in_a_card_is_linked_natively() {
    check(
        r#"<span class="vcard"><span class="fn">L'Amourita Pizza</span> Located at <span class="adr">
           <span class="street-address">123 Main St</span>, <span class="locality">Albequerque</span>,
           <span class="region">NM</span>.</span> <a href="http://pizza.example.com" class="url">home</a></span>"#,
        r#"[] a v:VCard; v:fn "L'Amourita Pizza"; v:url <http://pizza.example.com>;
              v:n [a v:Name; v:given-name "L'Amourita"; v:family-name "Pizza"];
              v:adr [a v:Address; v:street-address "123 Main St"; v:locality "Albequerque"; v:region "NM"]."#,
    );
}

#[test]
fn a_card_in_a_summary_gives_nesting_triples() {
    check(
        EVENT_WITH_CARD,
        r#":page a ical:Vcalendar; ical:component [a ical:Vevent; ical:summary "Run by Mo Reed Tides";
              nest:nesting [nest:nesting_original ical:summary; nest:nesting_structured [
                a v:VCard; v:fn "Mo Reed"; v:url <http://mo.example/>;
                v:n [a v:Name; v:given-name "Mo"; v:family-name "Reed"];
                v:org [a v:Organization; v:organization-name "Tides"]]]]."#,
    );
}

#[test]
fn each_nesting_has_its_own_node_in_the_chosen_namespace() {
    let output = run_on("mf2rdf", &["--nesting-ns", "urn:n#"], EVENT_WITH_CARD.repeat(2)).ok();
    let nodes: Vec<_> = output.lines().filter_map(|line| line.split_once(" <urn:n#nesting_original> ")).collect();
    assert!(matches!(nodes[..], [(first, _), (second, _)] if first != second), "{output}");
    assert_eq!(run("mf2rdf", &["--nesting-ns", "no iri"], "").status, 2);
}

#[test]
fn twins_give_the_same_graph() {
    let graph = r#"[] a v:VCard; v:fn "Reed, Mo"; v:title "Pilot"; v:email <mailto:mo@example.org>; v:photo :mo.png;
        v:n [a v:Name; v:given-name "Mo"; v:family-name "Reed"]; v:adr [a v:Address; v:locality "Hull"];
        v:geo [a v:Location; v:latitude "53.7"; v:longitude "-0.3"]."#;
    check(
        r#"<div class=vcard><b class=fn>Reed,
           Mo</b><i class=title>Pilot</i><a class=email href="mailto:mo@example.org?subject=x">mail</a>
           <img class=photo src=mo.png alt=Mo><p class=adr><i class=locality>Hull</i></p><abbr class=geo title="53.7;-0.3">here</abbr></div>"#,
        graph,
    );
    check(
        r#"<div class=h-card><b class=p-name>Reed, Mo</b><i class=p-job-title>Pilot</i><i class=u-email>mo@example.org</i>
           <img class=u-photo src=mo.png alt=Mo><i class=p-locality>Hull</i><a class=u-geo href="geo:53.7,-0.3;u=5">here</a></div>"#,
        graph,
    );
}

#[test]
fn names_and_numbers() {
    check(
        r#"<div class=vcard><i class=honorific-prefix>Dr</i><i class=given-name>Mo</i><i class=family-name>Reed</i>
           <p class=tel><i class=type>Home</i><i class=type>fax</i><i class=value>+1 555 01</i></p><a class=tel href="tel:+2">call</a></div>
           <div class=vcard><p class=adr><i class="fn org locality">Hull Docks</i></p><i class=fn>second</i></div>
           <a class="vcard fn url" href=kit>Kit</a>"#,
        r#"[] a v:VCard; v:fn "Dr Mo Reed"; v:homeTel <tel:+155501>; v:fax <tel:+155501>; v:tel <tel:+2>;
              v:n [a v:Name; v:honorific-prefix "Dr"; v:given-name "Mo"; v:family-name "Reed"].
           [] a v:VCard; v:fn "Hull Docks"; v:n [a v:Name]; v:adr [a v:Address; v:locality "Hull Docks"];
              v:org [a v:Organization; v:organization-name "Hull Docks"].
           [] a v:VCard; v:fn "Kit"; v:url :kit; v:n [a v:Name; v:nickname "Kit"]."#,
    );
}

#[test]
fn a_nested_card_keeps_its_fields() {
    check(
        "<div class=vcard><p class='agent vcard'><i class=fn>Kit</i><i class=role>aide</i></p><i class=fn>Mo</i></div>",
        r#"[] a v:VCard; v:fn "Mo"; v:n [a v:Name; v:nickname "Mo"];
              v:agent [a v:VCard; v:fn "Kit"; v:role "aide"; v:n [a v:Name; v:nickname "Kit"]]."#,
    );
}

#[test]
fn calendars() {
    check(
        r#"<div class=vcalendar><div class=vtodo><i class=uid>a@b</i><abbr class=dtstamp title=20240301T0930Z>then</abbr>
           <p class=rrule><i class=freq>yearly</i></p><a class=organizer href="mailto:o@example.org">O</a><i class=category>A</i></div>
           <div class=h-event><i class=p-name>Fair</i><p class=dt-start><i class=value>2024-03-01</i><i class=value>7pm</i></p>
           <time class=dt-end>21:30</time></div></div>"#,
        r#":page a ical:Vcalendar; ical:component
             [a ical:Vtodo; ical:uid "a@b"; ical:dtstamp "2024-03-01T09:30:00Z"; ical:categories "A";
                ical:rrule [a ical:DomainOf_rrule; ical:freq "yearly"]; ical:organizer [ical:calAddress "mailto:o@example.org"]],
             [a ical:Vevent; ical:summary "Fair"; ical:dtstart "2024-03-01 19:00"; ical:dtend "2024-03-01 21:30"]."#,
    );
}

#[test]
fn each_ingredient_has_its_own_quantity() {
    check(
        r#"<div class=hrecipe><h1 class=fn>Tea</h1><p class=ingredient><i class=value>1</i> <i class=type>bag</i> tea</p>
           <p class=ingredient><i class=value>2</i> <i class=type>cups</i> water</p><p class=instructions>Wait.</p>
           <p class=duration><i class=value-title title=PT3M></i>3 min</p><a rel=tag href="/t/hot%20drinks/">x</a></div>"#,
        r#"[] a hr:Recipe; hr:fn "Tea"; hr:instructions "Wait."; hr:tag "hot drinks";
              hr:duration [a hr:Duration; hr:durationTime "3 min"; hr:durationTitle "PT3M"]; hr:ingredient
              [a hr:Ingredient; hr:ingredientName "1 bag tea"; hr:ingredientQuantity "1"; hr:ingredientQuantityType "bag"],
              [a hr:Ingredient; hr:ingredientName "2 cups water"; hr:ingredientQuantity "2"; hr:ingredientQuantityType "cups"].
           :page mf:tag <http://example.org/t/hot%20drinks/>. <http://example.org/t/hot%20drinks/> rdfs:label "hot drinks"."#,
    );
}

#[test]
fn listings() {
    check(
        r#"<div class="hlisting offer"><i class=rent>to let</i><div class=item><a class="fn url" href=shed>Shed</a>
           <p class=adr><i class=locality>Hull</i></p><i class=price>£5</i></div><a rel="self bookmark" href=1>#</a>
           <p class=lister><i class=fn>Mo</i><i class=email>mo@example.org</i></p></div><p class=hlisting>"#,
        r#"[] a hl:Listing; hl:action hl:offer, hl:rent; hl:price "£5"; hl:permalink "http://example.org/dir/1";
              hl:item [a hl:Item; hl:itemName "Shed"; hl:itemUrl :shed; v:adr [a v:Address; v:locality "Hull"]];
              hl:lister [a hl:Lister; hl:listerName "Mo"; foaf:mbox <mailto:mo@example.org>].
           [] a hl:Listing; hl:lister [a hl:Lister]."#,
    );
}

#[test]
fn reviews() {
    check(
        r#"<div class=hreview><p class=item><i class=fn>Tea</i><i class=rating>4</i></p><i class=summary>Good</i>
           <i class=reviewer>anonymous</i><abbr class=dtreviewed title=2024-03-01>then</abbr></div>
           <div class=h-review-aggregate><i class=p-item>Pot</i><i class=p-count>7</i><i class=p-average>3.5</i></div>"#,
        r#"[] a mf:h-item; v:fn "Tea"; rev:hasReview
              [a rev:Review; rev:rating "4"; rev:title "Good"; rev:reviewer [v:fn "anonymous"]; dct:date "2024-03-01"].
           [] v:fn "Pot"; rev:hasReview [a revagg:ReviewAggregate; revagg:count "7"; revagg:average "3.5"]."#,
    );
}

#[test]
fn resumes_and_species() {
    check(
        r#"<div class=hresume><p class=summary>Sails</p><p class=skills>rowing, knots</p><p class=experience><i class=title>Pilot</i>
           <i class=summary>Tides</i><abbr class=dtstart title=2020>then</abbr></p></div>
           <p class=biota><i class=vernacular>Oak</i><i class=genus>Quercus</i></p>"#,
        r#"[] a foaf:Person; doac:summary "Sails"; doac:skill "rowing", "knots";
              doac:experience [doac:title "Pilot"; doac:organization "Tides"; doac:start-date "2020"].
           [] a wo:species; wo:speciesName "Oak"; wo:genus [a wo:Genus; wo:genusName "Quercus"]."#,
    );
}

#[test]
fn links() {
    check(
        r#"<a rel="Sibling met" href=kit>Kit</a><link rel=me href=mo><a rel="me friend" href=no>x</a>
           <a rel="nofollow license" href=terms>terms</a><a rel=license href="">none</a>"#,
        r#"[] a foaf:Person; xfn:mePage :page, :mo; xfn:sibling _:kit; xfn:met _:kit. _:kit a foaf:Person; xfn:mePage :kit.
           :page xfn:sibling-hyperlink :kit; xfn:met-hyperlink :kit; xfn:me-hyperlink :mo; xhv:license :terms."#,
    );
}

#[test]
fn terms_without_a_twin_are_in_the_profile_namespace() {
    let graph = r#"[] a mf:h-feed; mf:child [a mf:h-entry; mf:name "Tides"; mf:url :1;
        mf:author [a v:VCard; v:fn "Mo"; v:n [a v:Name; v:nickname "Mo"]]]."#;
    check(
        "<div class=h-feed><p class=h-entry><a class='p-name u-url' href=1>Tides</a><i class='p-author h-card'>Mo",
        graph,
    );
    check(
        "<div class=hfeed><p class=hentry><a class=entry-title rel=bookmark href=1>Tides</a><i class='author vcard'><b class=fn>Mo",
        graph,
    );
    check("<p class=h-boat><i class=p-draught>2 m</i>", r#"[] a mf:h-boat; mf:draught "2 m"."#);
}

#[test]
fn styles_give_nothing_and_hide_nothing() {
    check(
        "<div class='h-screen p-4'><p class='h-full'><a class='h-navbar p-px' href=x>x</a><i class=geo>EU</i></div>",
        "",
    );
    check(
        "<div class='h-card h-full'><p class='h-auto u-hidden'><i class='p-name p-md h-6'>Mo</i><i class=u-shiny>new</i><a class=u-blue href=x></a>",
        r#"[] a v:VCard; v:fn "Mo"; v:n [a v:Name; v:nickname "Mo"]."#,
    );
}

#[test]
fn careless_classic_markup_keeps_its_values() {
    check(
        "<div class=hfeed><p class=photo><img src=a.png></p><p class=url><a href=home>Our home</a></p>
         <p class='author vcard'><a href=mo>Mo Reed</a></p></div>",
        r#"[] a mf:h-feed; mf:photo :a.png; mf:url :home;
              mf:author [a v:VCard; v:n [a v:Name]; <http://www.w3.org/1999/02/22-rdf-syntax-ns#value> "Mo Reed"]."#,
    );
}

#[test]
fn a_bad_url_costs_only_itself() {
    let outcome = run_on("mf2rdf", &[], "<p class=h-entry><a class='u-url p-name' href='http://[site]/'>A</a>");
    assert!(outcome.stderr.contains("invalid-iri"), "{}", outcome.stderr);
    assert_graph(outcome, r#"[] a mf:h-entry; mf:name "A"."#);
}
