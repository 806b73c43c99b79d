import pytest

from cody.landing.selection import passing_patches

PATCHES = list(range(20))


def search(fails, merging=list):
    tested = []

    def counted(patches):
        tested.append(tuple(patches))
        return fails(set(patches))

    kept, clashes = passing_patches(PATCHES, merging, counted)
    assert not kept or tuple(kept) in tested
    return kept, [series[-1] for series in clashes], len(set(tested))


def test_good_patches_take_one_test_run():
    assert search(lambda patches: False) == (PATCHES, [], 1)


@pytest.mark.parametrize("bad", PATCHES)
def test_one_bad_patch_is_found_in_seven_test_runs(bad):
    kept, culprits, runs = search(lambda patches: bad in patches)
    assert (kept, culprits) == ([it for it in PATCHES if it != bad], [bad])
    assert runs <= 7


def test_of_patches_that_clash_the_later_is_left():
    assert search(lambda patches: {3, 11} <= patches or {0, 1} <= patches)[1] == [1, 11]
    assert search(bool)[:2] == ([], PATCHES)


def test_a_patch_that_conflicted_only_with_a_culprit_lands():
    def merging(patches):
        return [it for it in patches if it != 9 or 4 not in patches]

    assert 9 in search(lambda patches: 4 in patches, merging)[0]
