"""Small exports of each platform, written from their formats' descriptions."""

import io
import json
import tarfile
import zipfile
from xml.sax.saxutils import escape

FAR_FUTURE = 32_000_000_000
CAPTIONS = "".join(
    f"{number}\n00:0{number}:00,000 --> 00:0{number}:05,000\n{text}\n\n"
    for number, text in enumerate(["A stack is last in.", "A queue is first in.", "A heap is a tree."])
)


def packed(path, files, as_tar=False):
    if as_tar:
        with tarfile.open(path, "w:gz") as archive:
            for name, text in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(text.encode())
                archive.addfile(entry, io.BytesIO(text.encode()))
    else:
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    return path


def tags(**values):
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items())


def restriction(op, *conditions):
    return {"op": op, "c": list(conditions)}


def completed(module, state=1):
    return {"type": "completion", "cm": module, "e": state}


def activity(module, name, type="page", access=None, settings=None, inner="", **fields):
    settings = {"visible": 1, "completion": 1, "availability": json.dumps(access) if access else "$@NULL@$"} | (
        settings or {}
    )
    return module, type, tags(**settings), tags(name=name, **fields) + inner


def moodle(sections, uploads=(), site="one"):
    """Sections are (settings, activities). Uploads are (module, component, area, name, text)."""
    files, entries, listed = {}, "", ""
    for number, (settings, activities) in enumerate(sections):
        sequence = ",".join(str(module) for module, *_ in activities)
        fields = tags(**{"number": number, "sequence": sequence, "visible": 1} | settings)
        files[f"sections/section_{number}/section.xml"] = f'<section id="{number}">{fields}</section>'
        listed += f"<section>{tags(sectionid=number, directory=f'sections/section_{number}')}</section>"
        for module, type, settings, body in sorted(activities):
            folder = f"activities/{type}_{module}"
            entries += (
                f"<activity>{tags(moduleid=module, sectionid=number, modulename=type, directory=folder)}</activity>"
            )
            files[f"{folder}/module.xml"] = f"<module>{settings}</module>"
            files[f"{folder}/{type}.xml"] = (
                f'<activity id="{module}" contextid="{module}"><{type}>{body}</{type}></activity>'
            )
    index = ""
    for number, (module, component, area, name, text) in enumerate(uploads):
        blob = f"ab{number:038}"
        files[f"files/ab/{blob}"] = text
        place = tags(
            contenthash=blob, contextid=module, component=component, filearea=area, filepath="/", filename=name
        )
        index += f"<file>{place}</file>"
    about = tags(original_wwwroot="https://lms.example", original_site_identifier_hash=site, original_course_id=7)
    contents = f"<contents><activities>{entries}</activities><sections>{listed}</sections></contents>"
    return files | {
        "moodle_backup.xml": f"<moodle_backup><information>{about}{contents}</information></moodle_backup>",
        "course/course.xml": f"<course>{tags(fullname='Algorithms', visible=1)}</course>",
        "files.xml": f"<files>{index}</files>",
        "users.xml": "<users><user><email>SECRET@example.org</email></user></users>",
        "questions.xml": "<questions><answertext>SECRET</answertext></questions>",
    }


def olx(units, **files):
    """`units` is the XML within the course's one subsection."""
    files = {name.replace("__", "/").replace("_dot_", "."): text for name, text in files.items()} | {
        "course.xml": '<course url_name="2026" org="Uni" course="CS1"/>',
        "course/2026.xml": '<course display_name="Algorithms" start="&quot;2020-01-01T00:00:00Z&quot;" '
        'pre_requisite_courses="[&quot;Uni/CS0/2025&quot;]"><chapter url_name="week"/></course>',
        "chapter/week.xml": f'<chapter display_name="Week"><sequential url_name="s">{units}</sequential></chapter>',
    }
    return {f"course/{name}": text for name, text in files.items()}


def manifest(items, resources, namespace="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"):
    return (
        f'<manifest identifier="m" xmlns="{namespace}"><organizations default="o"><organization identifier="o">'
        f"<title>Algorithms</title>{items}</organization></organizations><resources>{resources}</resources></manifest>"
    )


def scorm(items, resources=""):
    return {"imsmanifest.xml": manifest(items, resources, "http://www.adlnet.org/xsd/adlcp_rootv1p2")}


def item(id, title, inner="", resource=None, more=""):
    reference = f'identifierref="{resource}"' if resource else ""
    return f'<item identifier="{id}" {reference} {more}>{tags(title=title)}{inner}</item>'


def resource(id, href, type="webcontent", inner="", more=""):
    return f'<resource identifier="{id}" type="{type}" {more}><file href="{href}"/>{inner}</resource>'
