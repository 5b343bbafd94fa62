from probes.corpora import strip_marks


def test_strip_marks_removes_only_marks():
    assert strip_marks("أَكَلَ हिन्दी e\u0301 é 1\u20e3 ـ\u200c\r\n") == "أكل हनद e é 1 ـ\u200c\r\n"
