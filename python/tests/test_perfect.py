import pytest

import quadrop

OPENER = "4\nXXXXX_____\nXXXXXX____\nXXXXXXX___\nXXXXXX____"


def test_a_pattern_is_counted_from_text_an_array_or_a_file(tmp_path):
    (tmp_path / "patterns.txt").write_text("I, *p4\n")
    array = quadrop.board_from_rows([63, 127, 63, 31])
    for board, queue in [(OPENER, "I,*p4"), (array, "I*p4"), (OPENER, tmp_path / "patterns.txt")]:
        result = quadrop.perfect(board, queue)
        assert (result["solved"], result["total"]) == (711, 840)


def test_one_queue_gets_a_solution_or_none():
    result = quadrop.perfect(queue=[1, 1, "S", 1, 1, 1], rules="tetrio")
    assert [step["cleared"] for step in result["solution"]] == [0, 0, 0, 0, 2]
    assert quadrop.perfect(queue="OOSOOO", no_hold=True)["solution"] is None


def test_all_and_seen_are_keywords():
    well = "######....\n######...."
    assert [one["covers"] for one in quadrop.perfect(well, "O[OS]", all=True)["solutions"]] == [1]
    assert quadrop.perfect(well, "O[OS]", seen=1)["moves"][0]["chance"] == 0.5


def test_a_bad_pattern_is_a_value_error():
    with pytest.raises(ValueError, match="needs a number from 1 to 7"):
        quadrop.perfect(queue="*p8")
