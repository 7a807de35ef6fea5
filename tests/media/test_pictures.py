import pytest

from studypath import Workspace
from studypath.errors import StudypathError
from studypath.media import pictures

Image = pytest.importorskip("PIL.Image")


def drawn(path, size=(300, 200), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "tan").save(path, **options)
    return path


@pytest.fixture
def empty(tmp_path):
    with Workspace(tmp_path / "school") as school:
        yield school


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda name: name == "PIL")


def test_the_text_in_a_transparent_diagram_is_read(tmp_path, empty):
    pytest.importorskip("rapidocr")
    from PIL import ImageDraw

    diagram = Image.new("RGBA", (600, 160))
    ImageDraw.Draw(diagram).text((30, 50), "Circle of fifths", "black", font_size=48)
    diagram.save(tmp_path / "scan.png")
    empty.ingest(tmp_path / "scan.png")
    hit = empty.query("fifths")[0]
    assert (hit.resource, hit.kind) == ("scan.png", "picture")
    assert (empty.folder / "thumbnails" / empty._store.segments("scan.png")[0].thumbnail).exists()


def test_pictures_are_found_by_each_kind_of_caption(tmp_path, empty, without_ocr):
    exif = Image.Exif()
    exif[0x010E] = "A bassoon reed"
    drawn(tmp_path / "art" / "1.jpg", exif=exif)
    drawn(tmp_path / "art" / "2.png").with_name("2.txt").write_text("The scroll of a violin.")
    drawn(tmp_path / "art" / "french_horn.png")
    assert empty.ingest(tmp_path / "art").accepted == 4
    found = [empty.query(word)[0].resource for word in ("bassoon", "violin", "horn")]
    assert found == ["art/1.jpg", "art/2.png", "art/french-horn.png"]


def test_a_caption_is_read_with_no_extra_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "find_spec", lambda name: None)
    path = drawn(tmp_path / "a.jpg", xmp=b"<dc:title><rdf:Alt><rdf:li>Fife &amp; drum</rdf:li></rdf:Alt></dc:title>")
    content = pictures.read_picture(path, tmp_path)
    assert content.title == "Fife & drum"
    assert "studypath[media]" in content.notes[0]


def test_incidental_pictures_change_nothing(tmp_path, empty, without_ocr):
    shelf = tmp_path / "shelf"
    for course in ("maths", "art"):
        (shelf / course).mkdir(parents=True)
        (shelf / course / "a.md").write_text(f'# {course}\n\n![A plot](img/my%20plot.png) <img src="B.JPG?v=2">')
    empty.ingest(shelf)
    before = empty.graph().resources
    for name in ("maths/img/my plot.png", "art/B.JPG", "logo.png", "art/a_files/x.png"):
        drawn(shelf / name)
    drawn(shelf / "art" / "dot.png", (32, 32))
    assert len(empty.ingest(shelf).skipped) == 5
    assert empty.graph().resources == before
    drawn(shelf / "campus.png")
    empty.ingest(shelf)
    assert empty.graph().resources.keys() - before.keys() == {"campus.png"}


def test_an_export_takes_only_the_pictures_that_it_names(tmp_path, empty, without_ocr):
    drawn(tmp_path / "export" / "chart.png").with_name("events.csv").write_text("learner,resource\na,b")
    assert "no table names" in empty.ingest(tmp_path / "export").skipped[0].reason
    (tmp_path / "export" / "resources.csv").write_text("id,kind,title,file\np,picture,An oboe,chart.png")
    empty.ingest(tmp_path / "export")
    assert empty._store.segments("p")[0].thumbnail


def test_damage_is_named(tmp_path, empty, without_ocr):
    path = drawn(tmp_path / "art" / "cut.jpg")
    path.write_bytes(path.read_bytes()[:700])
    path.with_name("text.png").write_text("no picture")
    assert ["corrupt" in str(rejection) for rejection in empty.ingest(path.parent).rejections] == [True, True]


def test_a_thumbnail_that_cannot_be_written_does_not_mark_its_picture_corrupt_for_good(tmp_path, empty, without_ocr):
    picture = drawn(tmp_path / "horn.png")
    (obstacle := empty.folder / "thumbnails").touch()
    with pytest.raises(StudypathError, match="cannot be written"):
        empty.ingest(picture)
    obstacle.unlink()
    assert empty.ingest(picture).accepted == 1
