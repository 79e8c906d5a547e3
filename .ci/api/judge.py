"""judge.py REPORT ALLOWED CHANGELOG: fails on a break of the API that is not allowed, or has no upgrade step."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

API = re.compile(r"dev\.txqueue\.((test\.)?[A-Z][\w$]*|observation\.Outcome)")


def has_gained_components(owner, constructor):
    """Whether a record's constructor has given way to a longer one."""
    length = len(constructor.findall("parameters/parameter"))
    return owner.find("superclass[@superclassNew='java.lang.Record']") is not None and any(
        len(new.findall("parameters/parameter")) > length
        for new in owner.findall("constructors/constructor[@changeStatus='NEW']")
    )


def has_default(name, element):
    """Whether an annotation's element has a default, which japicmp does not read."""
    sources = Path().glob(f"queue-*/src/main/java/{name.replace('.', '/')}.java")
    return any(re.search(rf"\b{element}\(\)\s+default\b", source.read_text("utf-8")) for source in sources)


def breaks(owner):
    """Each break in one class, as its kind and its place."""
    name = owner.get("fullyQualifiedName")
    for part in owner.iter():
        for change in part.findall("compatibilityChanges/compatibilityChange"):
            if "false" in (change.get("binaryCompatible"), change.get("sourceCompatible")):
                kind = change.get("type")
                if kind == "METHOD_ABSTRACT_ADDED_TO_CLASS" and has_default(name, part.get("name")):
                    continue
                if kind == "CONSTRUCTOR_REMOVED" and has_gained_components(owner, part):
                    kind = "RECORD_COMPONENT_ADDED"
                yield kind, name if part is owner else f"{name}#{part.get('name', part.tag)}"


def main(report, allowed, changelog):
    classes = [it for it in ElementTree.parse(report).iter("class") if API.fullmatch(it.get("fullyQualifiedName"))]
    if not classes:
        sys.exit("The report has no class of the API")
    lines = [line for line in Path(allowed).read_text("utf-8").splitlines() if line and not line.startswith("#")]
    rules = [line.split(None, 2) for line in lines]
    entries = [" ".join(entry.split()) for entry in re.split(r"\n(?=- |#)", Path(changelog).read_text("utf-8"))]

    faults = [
        f"{kind} is allowed, but no entry of {changelog} has both '{words}' and an upgrade step"
        for kind, _, words in rules
        if not any(words in entry and "*Upgrade:*" in entry for entry in entries)
    ]
    found = sorted({each for owner in classes if owner.get("changeStatus") != "NEW" for each in breaks(owner)})
    faults += [
        f"{kind} in {place} breaks the API, and is not in {allowed}"
        for kind, place in found
        if not any(kind == rule[0] and re.fullmatch(rule[1], place) for rule in rules)
    ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"The API's {len(classes)} classes have {len(found)} breaks, all allowed")


main(*sys.argv[1:])
