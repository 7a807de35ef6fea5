"""What Common Cartridge and SCORM share: the imsmanifest.xml of IMS Content Packaging."""

from pathlib import PurePosixPath

from studypath.readers.platforms.courses.files import Element, Package, attribute, text_of
from studypath.readers.platforms.courses.outline import Attachment

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


class Manifest:
    def __init__(self, package: Package) -> None:
        self.package, self.root = package, package.xml("imsmanifest.xml")
        self.resources = {one.get("identifier", ""): one for one in self.root.iterfind(".//resources/resource")}
        organisations = self.root.findall("organizations/organization")
        default = next((one.get("default") for one in self.root.iterfind("organizations")), None)
        organisations.sort(key=lambda one: one.get("identifier") != default)
        self.organisation = organisations[0] if organisations else None

    def address(self, resource: Element) -> str:
        """Of its main file, from the top of the package."""
        href = resource.get("href") or next((file.get("href", "") for file in resource.iterfind("file")), "")
        bases = [attribute(one, "base") for one in (*reversed(list(resource.iterancestors())), resource)]
        return href if "://" in href or not href else "".join(bases) + href

    def attachment(self, address: str) -> Attachment | None:
        path = self.package.find(address)
        return Attachment(path, path.name) if path else None

    def beside(self, page: str, address: str) -> Attachment | None:
        """The file that a page's relative link leads to, unless it is another page."""
        found = self.attachment(str(PurePosixPath(page).parent / address))
        return None if not found or found.name.lower().endswith(PAGE_SUFFIXES) else found

    def metadata(self, element: Element | None, field: str) -> list[str]:
        """The texts of a general field of its LOM record, which may be in a file of its own."""
        record = None if element is None else element.find("metadata")
        if record is not None and (location := text_of(record, "location")):
            record = self.package.optional_xml(location)
        entries = [] if record is None else record.findall(f".//general/{field}")
        return [text for entry in entries if (text := text_of(entry, "*") or text_of(entry, "."))]
