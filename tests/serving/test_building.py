from filelock import FileLock


def test_a_build_waits_for_another(school):
    other, stages = FileLock(school.folder / "build.lock"), []

    def follow(stage, done):
        stages.append((stage, other.is_locked))
        other.release()

    other.acquire()
    school.build("popularity", progress=follow)
    assert stages[:2] == [("Waiting for another build to end", True), ("Reading the workspace", False)]
