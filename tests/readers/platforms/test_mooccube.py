"""Small releases in the layouts of MOOCCube and MOOCCubeX."""

import json

from studypath import Workspace

CCID, NOON = "AB" * 16, 1577851200  # 12:00 in Beijing on 1 January 2020
CONCEPTS = [{"id": "K_栈_计算机", "name": "栈"}, {"id": "K_表_计算机", "name": "表"}, {"id": "K_表_钟表", "name": "表"}]


def ingested(tmp_path, files):
    for name, lines in files.items():
        path = tmp_path / "release" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        texts = (line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in lines)
        path.write_text("\n".join(texts), encoding="utf-8")
    with Workspace(tmp_path / "workspace") as school:
        report = school.ingest(tmp_path / "release")
        assert school.ingest(tmp_path / "release").accepted == 0
        tables = school._store.snapshot().tables
    assert "Zelda" not in str(report.to_dict())
    events = tables.events.select("resource", "action", "time", "progress", "score").rows()
    return report, tables, set(tables.links.select("source", "relation", "target").rows()), events


def test_mooccube(tmp_path):
    viewing = {"video_id": "V_a", "video_duration": 200.0, "video_progress_time": 300.5, "video_start_time": 0.0,
               "video_end_time": 100, "local_start_time": "2020-01-01 12:00:00"}  # fmt: skip
    report, tables, links, events = ingested(tmp_path, {
        "entities/course.json": [{"id": "C_x", "name": "数据", "about": "<p>结构</p>", "video_order": ["V_a", "V_b"],
                                  "display_name": ["一", "二"]}, {"id": "C_y", "name": "空", "video_order": []}],
        "entities/video.json": [{"id": "V_a", "name": "1", "start": [0], "end": [90500], "text": ["你好"]}],
        "entities/concept.json": CONCEPTS,
        "entities/teacher.json": [{"id": "T_Zelda", "name": "Zelda"}],
        "entities/user.json": [
            {"id": "U_1", "name": "Zelda", "course_order": ["C_x"], "enroll_time": ["2020-01-01 12:00:00"]},
            {"id": "U_2", "name": "Zelda", "course_order": ["C_x", "C_y"], "enroll_time": ["2020-01-01 12:00:00"]},
            '{"id": "U_3", "name": "Zelda', {"id": "U_4", "course_order": [], "enroll_time": []},
        ],
        "relations/user-course.json": ["U_1\tC_x"],
        "relations/course-concept.json": ["C_x\tK_栈_计算机", "C_x"],
        "relations/prerequisite-dependency.json": ["K_表_计算机\tK_栈_计算机"],
        "relations/concept-field.json": ["K_栈_计算机\tK_T_计算机", "K_T_计算机\tK_T_计算机"],
        "additional_information/user_video_act.json": [{"id": "U_1", "activity": [viewing]}],
    })  # fmt: skip
    assert events == [("C_x", "enrol", NOON, None, None), ("V_a", "watch", NOON, 0.5, None)]
    assert links == {
        ("V_a", "part_of", "C_x"), ("V_b", "part_of", "C_x"), ("C_x", "teaches", "K_栈_计算机"),
        ("K_表_计算机", "prerequisite_of", "K_栈_计算机"), ("K_T_计算机", "broader_than", "K_栈_计算机"),
    }  # fmt: skip
    assert tables.resources.filter(id="V_a").select("title", "duration", "position").row(0) == ("一", 90.5, 1)
    assert (report.rejected, report.ignored, len(report.skipped)) == (3, 2, 2)


def test_mooccubex(tmp_path):
    spans = [
        {"start_point": a, "end_point": b, "local_start_time": NOON + a} for a, b in ((20, 40), (0, 30), (90, 100))
    ]
    parts = [{"titles": ["章", "节", None], "resource_id": id} for id in ("V_1", "Ex_2")]
    report, tables, links, events = ingested(tmp_path, {
        "entities/course.json": [{"id": "C_7", "name": "数据", "field": ["计算机"], "resource": parts}],
        "entities/video.json": [{"ccid": CCID, "name": "v", "start": [0.5], "end": [200.0], "text": ["你好"]}],
        "entities/concept.json": CONCEPTS,
        "entities/problem.json": [{"problem_id": 3, "answer": "Zelda"}],
        "entities/user.json": [{"id": "U_1", "name": "Zelda", "course_order": [7],
                                "enroll_time": ["2020-01-01 12:00:00"]}],
        "relations/video_id-ccid.txt": [f"V_1\t{CCID}", f"V_9\t{CCID}"],
        "relations/concept-video.txt": [f"K_栈_计算机\t{CCID}"],
        "relations/exercise-problem.txt": ["Ex_2\tPm_3"],
        "relations/course-teacher.txt": ["C_7\tT_1"],
        "relations/user-video.json": [{"seq": [{"video_id": "V_1", "segment": one} for one in (spans, spans[1:2])],
                                       "user_id": "U_1"}],
        "relations/user-problem.json": [{"user_id": "U_1", "problem_id": "Pm_3", "is_correct": 1,
                                         "submit_time": "2020-01-01 12:00:00"}],
        "prerequisites/cs.json": [{"c1": "表", "c2": "栈", "ground_truth": 1},
                                  {"c1": "栈", "c2": "表", "ground_truth": -1}],
    })  # fmt: skip
    assert events == [
        ("C_7", "enrol", NOON, None, None), ("V_1", "watch", NOON, 0.25, None), ("V_1", "watch", NOON, 0.15, None),
        ("Ex_2", "answer", NOON, None, 1),
    ]  # fmt: skip
    assert links == {
        ("V_1", "part_of", "C_7"), ("Ex_2", "part_of", "C_7"), ("V_1", "teaches", "K_栈_计算机"),
        ("K_表_计算机", "prerequisite_of", "K_栈_计算机"),
    }  # fmt: skip
    assert (tables.resources["kind"].to_list(), report.matching.share) == (["course", "video", "exercise"], 1)
