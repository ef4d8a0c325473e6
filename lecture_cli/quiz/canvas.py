"""QTI 1.2 in Canvas's dialect: a group for each question, from which Canvas picks one variant."""

from collections.abc import Sequence
from itertools import count
from xml.etree.ElementTree import Element

from lecture_cli.files import digest, zipped
from lecture_cli.quiz.items import Item
from lecture_cli.quiz.lms_markup import add, as_xml, lms_html
from lecture_utils.quizzes.markup import figure_html
from lecture_utils.quizzes.pictures import Picture

QTI = "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"
PACKAGE = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
CANVAS = "http://canvas.instructure.com/xsd/cccv1p0"
SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def canvas_zip(name: str, code: str, groups: Sequence[Sequence[Item]]) -> bytes:
    """`code` tells this quiz from others, which Canvas would overwrite if their ids were equal."""
    ident = f"quiz_{code}"
    root = Element("questestinterop", xmlns=QTI)
    top = add(add(root, "assessment", ident=ident, title=name), "section", ident="root_section")
    numbers = count(101)
    for group in groups:
        title = f"Question {group[0].question.id}"
        section = add(top, "section", ident=f"{ident}_{next(numbers)}", title=title)
        selection = add(section, "selection_ordering/selection")
        add(selection, "selection_number", 1)
        add(selection, "selection_extension/points_per_item", 1)
        for item in group:
            _add_item(section, item, ident, next(numbers))
    images = {_path(x): x.png for group in groups for item in group for x in item.pictures}
    quiz, settings = f"{ident}/{ident}.xml", f"{ident}/assessment_meta.xml"
    files = {
        "imsmanifest.xml": _manifest(ident, quiz, settings, list(images)),
        quiz: as_xml(root),
        settings: _settings(ident, name, len(groups)),
    }
    return zipped(files | images)


def _path(picture: Picture) -> str:
    return f"images/{digest(picture.png)[:20]}.png"


def _add_item(section: Element, item: Item, quiz: str, number: int) -> None:
    variant = item.variant
    node = add(section, "item", ident=f"{quiz}_{number}", title=item.name)
    # Students can see these ids in the page's source, so they follow only the order.
    ids = [f"{number}{i}" for i in range(len(variant.choices) or 1)]
    metadata = add(node, "itemmetadata/qtimetadata")
    for label, entry in {
        "question_type": "multiple_choice_question" if variant.choices else "numerical_question",
        "points_possible": 1,
        "original_answer_ids": ",".join(ids),
        "assessment_question_identifierref": f"{quiz}_{number}_bank",
    }.items():
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)

    shown, rules = add(node, "presentation"), add(node, "resprocessing")
    figure = figure_html(item.pictures, lambda x: f"%24IMS-CC-FILEBASE%24/{_path(x)}")
    _add_html(shown, lms_html(variant.text) + figure)
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")

    def feedback(name: str, text: str) -> Element:
        """Return the condition under which it is shown, for the caller to fill."""
        rule = add(rules, "respcondition", **{"continue": "Yes"})
        condition = add(rule, "conditionvar")
        add(rule, "displayfeedback", feedbacktype="Response", linkrefid=name)
        _add_html(add(add(node, "itemfeedback", ident=name), "flow_mat"), lms_html(text))
        return condition

    add(feedback("general_fb", variant.explanation), "other")
    right = Element("conditionvar")
    if variant.value is None:
        response = add(shown, "response_lid", ident="response1", rcardinality="Single")
        labels = add(response, "render_choice")
        for id, each in zip(ids, variant.choices):
            _add_html(add(labels, "response_label", ident=id), lms_html(each.text))
            condition = feedback(f"{id}_fb", each.why_wrong) if each.why_wrong else right
            add(condition, "varequal", id, respident="response1")
    else:
        # No slips here: Canvas's importer gives full marks to every number that a rule names.
        response = add(shown, "response_str", ident="response1", rcardinality="Single")
        add(add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
        either = add(right, "or")
        add(either, "varequal", variant.value, respident="response1")
        within = add(either, "and")
        add(within, "vargte", variant.value - variant.tolerance, respident="response1")
        add(within, "varlte", variant.value + variant.tolerance, respident="response1")
    score = add(rules, "respcondition", **{"continue": "No"})
    score.append(right)
    add(score, "setvar", 100, action="Set", varname="SCORE")


def _add_html(parent: Element, page: str) -> None:
    add(parent, "material/mattext", page, texttype="text/html")


def _settings(ident: str, name: str, points: int) -> bytes:
    root = Element("quiz", identifier=ident, xmlns=CANVAS)
    for tag, value in {
        "title": name,
        "shuffle_answers": "false",
        "quiz_type": "assignment",
        "points_possible": points,
        # Classmates share variants, so nobody sees an answer until the instructor allows it.
        "hide_results": "always",
        "show_correct_answers": "false",
        "allowed_attempts": 1,
        "available": "false",
    }.items():
        add(root, tag, value)
    return as_xml(root)


def _manifest(ident: str, quiz: str, settings: str, images: Sequence[str]) -> bytes:
    root = Element("manifest", identifier=f"{ident}_manifest", xmlns=PACKAGE)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    main = add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
    add(main, "file", href=quiz)
    add(main, "dependency", identifierref=f"{ident}_file_0")
    for i, path in enumerate([settings, *images]):
        kind = "webcontent" if i else SETTINGS
        resource = add(resources, "resource", identifier=f"{ident}_file_{i}", type=kind, href=path)
        add(resource, "file", href=path)
    return as_xml(root)
