"""Sets of systems against sets of languages, and their types on chips."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import plain_efficiency as plain
import pytest
from running import run

from huechain.experiments import InputError, InputWarning, compare
from huechain.experiments.analysis.distance import gnids_between, gnids_within
from huechain.experiments.analysis.efficiency import capacity_achieving_need
from huechain.experiments.analysis.typology import system_type
from huechain.experiments.people.likeness import Within, energy, likeness_of_sets
from huechain.experiments.people.likeness import likeness as scores_of

FOCI = ["A0", "F0", "C1", "B3", "D5", "D8"]
SCORES = [
    "energy",
    "spread",
    "language_spread",
    "to_languages",
    "from_languages",
    "distance",
    "told_apart",
]


@pytest.fixture(autouse=True)
def _find_the_survey(made_up_survey, monkeypatch):
    monkeypatch.setenv("HUECHAIN_WCS", str(made_up_survey))


@pytest.fixture(scope="module")
def grouped(tmp_path_factory, made_up_survey):
    groups = [
        {"name": "few", "size": 3, "start": {"system": "wcs:1"}},
        {"name": "many", "size": 3, "start": {"system": "wcs:8"}},
    ]
    config = {
        "replicates": 2,
        "generations": 2,
        "space": {"kind": "chips", "need": "wcs:odd", "foci": FOCI},
        "population": {"groups": groups},
        "sweep": {"transmission.bottleneck": [20, 40]},
    }
    return run(config, tmp_path_factory.mktemp("grouped"), wcs=made_up_survey)


def plain_likeness(systems, languages, need):
    pooled, n = [*systems, *languages], len(systems)
    gnid = np.array([[plain.gnid(a, b, need) for b in pooled] for a in pooled])
    to, back = gnid[:n, n:].min(axis=1).mean(), gnid[n:, :n].min(axis=1).mean()
    spreads = [own[~np.eye(len(own), dtype=bool)].mean() for own in (gnid[:n, :n], gnid[n:, n:])]
    energy = 2 * gnid[:n, n:].mean() - sum(spreads)
    np.fill_diagonal(gnid, np.inf)
    nearest = gnid.argmin(axis=1)
    told_apart = ((nearest[:n] < n).mean() + (nearest[n:] >= n).mean()) / 2
    return [energy, *spreads, to, back, (to + back) / 2, told_apart]


def likeness(systems, languages, need):
    return pd.Series(likeness_of_sets(systems, languages, need)._asdict())


def arrays(survey, *numbers):
    return [survey.languages[number].to_numpy() for number in numbers]


def test_likeness_is_as_defined(survey, uneven_need):
    systems, languages = arrays(survey, 1, 7, 8), arrays(survey, 2, 3, 4, 5, 6)
    expected = plain_likeness(systems, languages, uneven_need)
    assert list(likeness(systems, languages, uneven_need)[SCORES]) == pytest.approx(expected)


def test_the_jackknife_leaves_out_each_member_of_both_sets(survey):
    systems, languages = arrays(survey, 1, 7, 8), arrays(survey, 2, 3, 4, 5, 6)
    within = (Within.of(gnids_within(each, survey.need)) for each in (systems, languages))
    found = energy(gnids_between(systems, languages, survey.need), *within)

    def without(members):
        return [members[:place] + members[place + 1 :] for place in range(len(members))]

    ours = [plain_likeness(rest, languages, survey.need)[0] for rest in without(systems)]
    theirs = [plain_likeness(systems, rest, survey.need)[0] for rest in without(languages)]
    assert [*found.without_a_system, *found.without_a_language] == pytest.approx(ours + theirs)
    scores = likeness(systems, languages, survey.need)
    error = np.sqrt(2 * np.var(ours) + 4 * np.var(theirs))
    assert 2.44 * error < scores.energy_high - scores.energy < 4.31 * error  # t, with 6 to 2 df


def test_a_set_of_one_has_no_energy():
    [row] = compare("wcs:1", overall=True, languages="wcs:even").itertuples()
    assert np.isnan([row.energy, row.energy_low, row.spread]).all()
    assert 0 < row.distance < 1


def test_a_large_set_is_scored_as_a_small_one(survey, monkeypatch):
    systems = arrays(survey, *[1, 3, 5, 7] * 5)
    expected = likeness(systems, arrays(survey, 2, 4), survey.need)
    monkeypatch.setattr("huechain.experiments.analysis.distance._SYSTEMS_AT_ONCE", 3)
    monkeypatch.setattr("huechain.experiments.analysis.distance._MOST_IN_DOUBLE_PRECISION", 10)
    found = likeness(systems, arrays(survey, 2, 4), survey.need)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_one_language_repeated_wins_only_one_way(survey):
    scores = likeness(arrays(survey, 5, 5, 5), arrays(survey, 2, 5, 8), survey.need)
    assert scores.to_languages == 0
    assert scores.from_languages > 0.2


def test_a_system_with_no_word_is_as_far_as_can_be(survey):
    silent = np.zeros((survey.palette.size, 0))
    scores = likeness([silent, silent], arrays(survey, 2, 5), survey.need)
    assert list(scores[SCORES[3:]]) == [1, 1, 1, 1]


def test_some_languages_against_others(survey):
    table = compare("wcs:1,7,8", overall=True, languages=[2, 3, 4, 5])
    assert list(table)[:5] == ["n_systems", "n_languages", "energy", "energy_low", "energy_high"]
    table = table[["n_systems", "n_languages", *SCORES]]
    expected = plain_likeness(arrays(survey, 1, 7, 8), arrays(survey, 2, 3, 4, 5), survey.need)
    assert table.iloc[0].tolist() == pytest.approx([3, 4, *expected])
    rows = compare("wcs:odd", languages="wcs:even")
    assert rows["system"].tolist() == [1, 3, 5, 7]
    assert (rows["nearest_language"] % 2 == 0).all()


def test_a_language_in_both_sets_is_not_its_own_neighbour():
    with pytest.warns(InputWarning, match="share 8 languages"):
        [row] = compare("wcs", overall=True).itertuples()
    assert row.distance == pytest.approx(compare("wcs")["gnid"].mean())
    assert row.told_apart == 0.5


def test_a_need_from_some_languages_is_theirs_alone(grouped, survey):
    needs = [capacity_achieving_need(system) for system in arrays(survey, 1, 3, 5, 7)]
    np.testing.assert_allclose(grouped.need(grouped.runs["run"][0]), np.mean(needs, axis=0))


def test_groups_are_measured_apart_or_said_to_be_pooled(grouped):
    with pytest.warns(InputWarning, match="pooled.*--by group"):
        assert len(compare(grouped)) == 4
    own = {"exact": True, "overrides": ["space.need=own"]}
    table = compare(grouped, by="group", generations=[0, 1, 2], **own)
    shared = ["run", "generation", "group", "n_terms", "complexity"]
    pd.testing.assert_frame_equal(table[shared], grouped.groups[shared], check_dtype=False)


def test_runs_are_scored_as_sets_under_the_whole_surveys_need(grouped, survey):
    table = compare(grouped, overall=True, languages="even", by="group", pool=True, exact=True)
    assert table[["group", "n_systems"]].to_numpy().tolist() == [["few", 4], ["many", 4]]
    last = grouped.group_naming.query("generation == 2 and group == 'many'")
    systems = [
        rows.pivot(index="colour", columns="term", values="share").fillna(0).to_numpy()
        for _, rows in last.groupby("run")
    ]
    expected = plain_likeness(systems, arrays(survey, 2, 4, 6, 8), survey.need)
    assert table.loc[1, SCORES].tolist() == pytest.approx(expected)
    split = compare(grouped, overall=True, by="group", generations=[0, 2])
    assert list(split)[:3] == ["generation", "transmission_bottleneck", "group"]
    assert split["n_systems"].tolist() == [2] * 8
    named = compare(grouped, overall=True, by=["group", "transmission.bottleneck"], pool=True)
    assert named["n_systems"].tolist() == [2] * 4


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([0, 1, 2, 3, 4, 4], "W|K|R|Y|GB"),
        ([7, 3, 5, 5, 3, 3], "W|KGB|RY"),
        ([0, 0, 0, 0, 0, 0], "WKRYGB"),
        ([1, -1, 2, 2, -1, -1], "W|RY"),
        ([], "none"),
    ],
)
def test_types(words, expected):
    assert system_type(np.array(words[::-1], dtype=int), [5, 4, 3, 2, 1, 0]) == expected


def test_founders_have_the_type_of_their_language(grouped):
    real = compare("wcs:1,8", overrides=[f"space.foci={FOCI}"])["system_type"].tolist()
    assert real[0] != real[1]
    assert (
        compare(grouped, by="group", generations=[0], exact=True)["system_type"].tolist()
        == real * 4
    )
    counts = compare(
        grouped, by="group", generations=[0], types=True, languages="1,8", exact=True, pool=True
    )
    few = counts.query("group == 'few'").set_index("system_type")
    assert few.loc[real, ["share", "language_share"]].to_numpy().tolist() == [[1, 0.5], [0, 0.5]]


def test_languages_have_their_names(made_up_survey, tmp_path):
    shutil.copytree(made_up_survey, tmp_path / "wcs")
    names = "".join(f"{n}\tTongue {n}\t*\n" for n in range(2, 9)) + "1\tCof{\\x87}n\t*\n"
    with zipfile.ZipFile(tmp_path / "wcs/WCS-Data-20110316.zip", "a") as archive:
        archive.writestr("WCS-Data-20110316/lang.txt", names)
    options = {"wcs": tmp_path / "wcs", "languages": "wcs:Tongue 5"}
    [row] = compare("wcs:cofan", **options).itertuples()
    assert (row.system, row.name, row.nearest_name) == (1, "Cofán", "Tongue 5")
    assert compare("wcs:1", pairs=True, **options)["language_name"].tolist() == ["Tongue 5"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("wcs:9", {}, "no language 9"),
        ("wcs:", {}, "no language ''"),
        ("wcs:1,1", {}, "language 1 twice"),
        ("wcs", {"languages": "wcs:evens"}, "no language 'evens'"),
        ("wcs", {"overall": True, "pairs": True}, "one at a time"),
        ("wcs:1", {"overall": True, "languages": [1]}, "not compared with itself"),
        ("wcs", {"pool": True}, "Add --overall"),
        ("wcs", {"speakers": 5}, "Leave out --speakers"),
        ("wcs", {"speakers": 5, "exact": True}, "takes no interviews"),
        ("wcs", {"overrides": ["space.need=own"]}, "Only runs"),
        ("wcs", {"types": True}, "needs six foci"),
        ("wcs", {"by": "group"}, "takes only speaker"),
        ("wcs", {"overrides": ["space.foci=[1, 2, 3]"]}, "six different chips"),
        ("wcs", {"overrides": ["space.foci=[1, 2, 3, 4, 5, 99]"]}, "space.foci: the chip '99'"),
        ("wcs", {"overrides": ["space.chroma_knee=40"]}, "plain CIELAB"),
        ("wcs", {"overrides": ["space.blue_yellow=0"]}, "plain CIELAB"),
    ],
)
def test_bad_requests(source, options, message):
    with pytest.raises(InputError, match=message):
        compare(source, **options)


def test_overrides_can_be_a_dict(tmp_path):
    stored = run({"replicates": 2, "generations": 1, "space.kind": "chips"}, tmp_path)
    for source, options in (("wcs", {}), (stored, {}), (stored, {"overall": True})):
        as_dict = compare(source, overrides={"space.need": "wcs:odd"}, **options)
        assert as_dict.equals(compare(source, overrides=["space.need=wcs:odd"], **options))
        assert not as_dict.equals(compare(source, **options))


@pytest.mark.parametrize(
    ("key", "value"), [("chroma_knee", 5), ("blue_yellow", 0.5), ("hue_pull", 0.8)]
)
@pytest.mark.parametrize("kind", ["bayes", "som"])
def test_perception_changes_what_is_learned_but_no_measure(kind, key, value, tmp_path):
    config = {"replicates": 1, "generations": 2, "space": {"kind": "chips"}, "learner.kind": kind}
    config["start"] = {"system": "wcs:8"}
    plain_run, bent = run(config, tmp_path), run(config, tmp_path, f"space.{key}={value}")
    assert compare(plain_run, generations=[0]).equals(compare(bent, generations=[0]))
    assert not plain_run.naming.equals(bent.naming)
    with pytest.raises(InputError, match=rf"space\.{key}"):
        run({"space": {key: value}}, tmp_path)


def test_the_real_odd_languages_against_the_even(real_survey, published_need):
    odd, even = (arrays(real_survey, *real_survey.choose(half)) for half in ("odd", "even"))
    scores = likeness(odd, even, published_need / published_need.sum())
    assert scores.told_apart == pytest.approx(0.47, abs=0.005)
    assert list(scores[SCORES[3:6]]) == pytest.approx([0.079, 0.078, 0.078], abs=0.0005)
    assert scores.energy == pytest.approx(0.001, abs=0.0005)
    assert real_survey.names[74] == "Múra Pirahã"


def test_the_types_of_the_real_languages(shared_data):
    """Separate code gave 51, 33, 6, 6 and 4, with three ties settled by the alphabet."""
    types = compare("wcs", types=True, overrides=["space.foci=wcs"], wcs=shared_data / "wcs")
    assert types[["system_type", "n_systems"]][:5].to_numpy().tolist() == [
        ["W|K|R|Y|GB", 52],
        ["W|K|R|Y|G|B", 32],
        ["W|KGB|RY", 6],
        ["W|KB|R|Y|G", 5],
        ["W|K|RY|GB", 4],
    ]


def test_the_interval_of_energy_holds_0_for_halves_of_the_survey(real_survey):
    gnids = gnids_within(arrays(real_survey, *real_survey.languages), real_survey.need)
    rng, found = np.random.default_rng(0), []
    for _ in range(500):
        one, other = np.split(rng.permutation(110), 2)
        within = (gnids[np.ix_(half, half)] for half in (one, other))
        found.append(scores_of(gnids[np.ix_(one, other)], *within))
    table = pd.DataFrame(found)
    holds = ((table["energy_low"] <= 0) & (table["energy_high"] >= 0)).mean()
    print(f"holds 0: {holds:.1%}; mean {table.energy.mean():.4f}, sd {table.energy.std():.4f}")
    assert holds >= 0.9
    assert (table["energy"].mean(), table["energy"].std()) == pytest.approx((0, 0.004), abs=0.001)
    copies = likeness(
        arrays(real_survey, *[1] * 55), arrays(real_survey, *range(2, 111, 2)), real_survey.need
    )
    assert copies.energy_low > 0.05
