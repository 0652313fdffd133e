"""A QTI 1.2 package, with the question types of Canvas. A passage is one "multiple dropdowns" question."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Sequence

from cloze.exams.export import items
from cloze.exams.export.items import xml_attribute, xml_text
from cloze.passage import LETTERS, Blank, Passage

_HTML = items.Html(reserved="[]")
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def package(passages: Sequence[Passage], title: str) -> bytes:
    identifier = _identifier(passages, title)
    path = f"{identifier}/{identifier}.xml"
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("imsmanifest.xml", _manifest(identifier, path))
        with archive.open(path, "w") as assessment:
            for part in _assessment(passages, title, identifier):
                assessment.write(part.encode())
    return file.getvalue()


def _identifier(passages: Sequence[Passage], title: str) -> str:
    """Canvas overwrites a quiz that has the same identifier, so two exams must not share one."""
    digest = hashlib.sha256(ascii(title).encode())
    for passage in passages:
        digest.update(ascii((passage.segments, [blank.options for blank in passage.blanks])).encode())
    return f"cloze_{digest.hexdigest()[:16]}"


def _manifest(identifier: str, path: str) -> str:
    return f"""{_DECLARATION}<manifest identifier="{identifier}_manifest" xmlns="http://www.imsglobal.org/xsd/imscp_v1p1">
  <metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
  <organizations/>
  <resources>
    <resource identifier="{identifier}" type="imsqti_xmlv1p2" href="{path}"><file href="{path}"/></resource>
  </resources>
</manifest>
"""


def _assessment(passages: Sequence[Passage], title: str, identifier: str) -> Iterator[str]:
    yield f'{_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
    yield f'<assessment ident="{identifier}" title="{xml_attribute(title)}">\n<section ident="root_section">\n'
    for number, passage in enumerate(passages, 1):
        segments = _HTML.segments(passage)
        if items.has_drop_downs(passage):
            yield _drop_downs(passage, segments, f"{identifier}_{number}")
            continue
        for index, (blank, gaps) in enumerate(items.one_blank_at_a_time(passage), 1):
            yield _multiple_choice(blank, items.woven(segments, gaps), f"{identifier}_{number}_{index}")
    yield "</section>\n</assessment>\n</questestinterop>\n"


def _multiple_choice(blank: Blank, html: str, identifier: str) -> str:
    response = f'<response_lid ident="response1" rcardinality="Single">{_choices(blank, "choice")}</response_lid>\n'
    scoring = _condition("response1", _choice_name("choice", blank.answer or 0), "Set", "100")
    return _item(identifier, "multiple_choice_question", [blank], html, response, scoring)


def _drop_downs(passage: Passage, segments: Sequence[str], identifier: str) -> str:
    numbers = [blank.number for blank in passage.blanks]
    if len(set(numbers)) < len(numbers):
        numbers = list(range(1, len(numbers) + 1))
    names = [f"blank{number}" for number in numbers]
    share = f"{100 / len(names):.2f}"
    responses = []
    scoring = []
    for name, blank in zip(names, passage.blanks, strict=True):
        label = _material(name, "plain")
        responses.append(f'<response_lid ident="response_{name}">{label}{_choices(blank, name)}</response_lid>\n')
        scoring.append(_condition(f"response_{name}", _choice_name(name, blank.answer or 0), "Add", share))
    html = items.woven(segments, [f"[{name}]" for name in names])
    return _item(identifier, "multiple_dropdowns_question", passage.blanks, html, "".join(responses), "".join(scoring))


def _item(identifier: str, kind: str, blanks: Sequence[Blank], html: str, responses: str, scoring: str) -> str:
    return f"""<item ident="{identifier}" title="{items.name_of(blanks)}">
<itemmetadata><qtimetadata>
{_field("question_type", kind)}
{_field("points_possible", str(len(blanks)))}
</qtimetadata></itemmetadata>
<presentation>
{_material(html, "html")}
{responses}</presentation>
<resprocessing>
<outcomes><decvar varname="SCORE" vartype="Decimal" minvalue="0" maxvalue="100"/></outcomes>
{scoring}</resprocessing>
</item>
"""


def _field(label: str, entry: str) -> str:
    return f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"


def _material(text: str, kind: str) -> str:
    return f'<material><mattext texttype="text/{kind}">{xml_text(text)}</mattext></material>'


def _choice_name(prefix: str, index: int) -> str:
    """Canvas finds the key by this name alone, so it differs between an item's blanks."""
    return f"{prefix}_{LETTERS[index]}"


def _choices(blank: Blank, prefix: str) -> str:
    labels = (
        f'<response_label ident="{_choice_name(prefix, index)}">{_material(option, "plain")}</response_label>'
        for index, option in enumerate(blank.options)
    )
    return f"<render_choice>{''.join(labels)}</render_choice>"


def _condition(response: str, choice: str, action: str, score: str) -> str:
    goes_on = "Yes" if action == "Add" else "No"
    test = f'<conditionvar><varequal respident="{response}">{choice}</varequal></conditionvar>'
    outcome = f'<setvar varname="SCORE" action="{action}">{score}</setvar>'
    return f'<respcondition continue="{goes_on}">{test}{outcome}</respcondition>\n'
