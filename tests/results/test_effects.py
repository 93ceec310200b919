"""Effects, against statsmodels' fits of one topic, and against known truths."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.pipeline import make_pipeline

import sklearn_mtm as mtm
from sklearn_mtm import TopicTables
from sklearn_mtm._results import read_covariate
from sklearn_mtm._results._intervals import Spread
from sklearn_mtm._results._regression import regress
from sklearn_mtm.display import TopicEffectsDisplay
from sklearn_mtm.display._report._findings import describe_language_findings
from sklearn_mtm.display._report._groupings import describe_grouping, group_column
from sklearn_mtm.exceptions import AlignmentWarning
from sklearn_mtm.tables import read_table

FOUND = ["higher", "lower"]
FIGURES = ["estimate", "low", "high", "p_value"]
N_ROWS, SUBJECTS = 900, ["ant", "bee", "cod", "dog"]


def make_table():
    """Treatment raises "ant", "bee" peaks in summer, and "cod" is mostly French."""
    rng = np.random.default_rng(0)
    day = rng.integers(365, size=N_ROWS)
    table = pd.DataFrame(
        {
            "language": rng.choice(["en", "fr"], N_ROWS),
            "treatment": rng.integers(2, size=N_ROWS),
            "party": rng.choice(["Blue", "Green", "Red"], N_ROWS, p=[0.6, 0.3, 0.1]),
            "age (years)": rng.normal(40, 10, N_ROWS).round(1),
            "date": (np.datetime64("2024-01-01") + day).astype(str),
        }
    )
    odds = np.ones((N_ROWS, 4))
    odds[:, 0] += 2 * table.treatment
    odds[:, 1] += 6 * np.exp(-(((day - 182) / 50) ** 2))
    odds[:, 2] += 3 * (table.language == "fr")
    subjects = [rng.choice(SUBJECTS, p=one / one.sum()) for one in odds]
    texts = [
        " ".join(f"{subject}{n}{language}" for n in rng.integers(12, size=10))
        for subject, language in zip(subjects, table.language, strict=True)
    ]
    return table.assign(text=texts, subject=subjects)


def fit(**options):
    vectorizer = mtm.MultilingualVectorizer(tokenizer=str.split)
    model = mtm.CILDA(4, link_by_spelling=False, random_state=0, **options)
    return make_pipeline(vectorizer, model.set_params(doc_topic_prior=0.05)).fit(TABLE)


TABLE = make_table()
WORDS = [(f"{k}{n}fr", f"{k}{n}en") for k in SUBJECTS for n in range(12)]
MODEL = fit(lexicon=mtm.Lexicon.from_pairs({"fr": WORDS}))
SHARES = MODEL.transform(TABLE)
TOPIC = pd.DataFrame(SHARES).groupby(TABLE.subject).mean().idxmax(axis=1)
TABLES = TopicTables(MODEL, TABLE)


def row(effects, subject, term):
    return effects.set_index(["topic", "term"]).loc[TOPIC[subject], term]


# The regression


@pytest.mark.parametrize("topic", range(4))
def test_several_columns_match_statsmodels(topic):
    data = TABLE.assign(y=SHARES[:, topic], age=TABLE["age (years)"])
    formula = "y ~ C(party, Treatment('Green')) + language + treatment + age"
    expected = smf.ols(formula, data).fit(cov_type="HC2")
    found = TABLES.effects(
        ["party", "language", "treatment", "age (years)"], reference={"party": "Green"}
    ).query("topic == @topic")
    terms = ["party[Blue]", "party[Red]", "language[fr]", "treatment", "age (years)"]
    assert list(found.term) == terms
    assert_allclose(found.estimate, expected.params[1:])
    widths = (found.high - found.low).to_numpy() / np.diff(expected.conf_int()[1:]).T[0]
    assert_allclose(np.delete(widths, 2), 1, atol=0.03)
    assert widths[2] > 1.1  # for the bridge


def test_the_variance_is_statsmodels_for_rows_and_for_units():
    rows, column = np.arange(N_ROWS), read_covariate("x", TABLE["age (years)"].tolist())
    data = pd.DataFrame(
        {"x": column.values, "y": SHARES[:, 1], "unit": rows**2 // 3000}
    )
    _, spread, _ = regress(SHARES, rows, [column.encode(rows, np.ones(N_ROWS))], rows)
    expected = smf.ols("y ~ x", data).fit(cov_type="HC2")
    assert_allclose(spread.variance[0, 1], expected.bse.x**2)

    weights = 1 / data.groupby("unit").x.transform("size").to_numpy()
    encoded = [column.encode(rows, weights)]
    estimate, spread, _ = regress(SHARES, rows, encoded, data.unit.to_numpy())
    model = smf.wls("y ~ x", data, weights=weights)
    expected = model.fit(cov_type="cluster", cov_kwds={"groups": data.unit})
    assert_allclose(estimate[0, 1], expected.params.x)
    assert_allclose(spread.variance[0, 1], expected.bse.x**2, rtol=0.03)


def test_each_of_several_groups_is_compared_with_the_rest():
    found = TABLES.effects("party")
    for party, rows in found.groupby("value"):
        own = TABLE.party == party
        assert_allclose(rows.estimate, SHARES[own].mean(0) - SHARES[~own].mean(0))
    assert set(found.versus) == {"the rest"}


def test_p_values_are_corrected_by_column():
    for _, rows in TABLES.effects(["treatment", "party"]).groupby("column"):
        assert_allclose(rows.p_value, stats.false_discovery_control(rows.p_uncorrected))
        assert list(rows.verdict.isin(FOUND)) == list(rows.p_value < 0.05)


@given(
    estimate=st.floats(-1, 1),
    variance=st.floats(1e-8, 0.1),
    slope=st.floats(-0.2, 0.2),
    added=st.sampled_from([0, 1e-3]),
)
def test_an_interval_ends_where_the_p_value_is_5_percent(
    estimate, variance, slope, added
):
    spread = Spread(variance, slope, 20, added)
    for end in spread.interval(estimate):
        assert spread.p_value(estimate - end) == pytest.approx(0.05, abs=1e-6)


@pytest.mark.parametrize(("part", "most"), [(0.5, 0.97), (0.03, 1)])
def test_intervals_cover_for_rare_topics_and_small_groups(part, most):
    rng, rows = np.random.default_rng(0), np.arange(2000)
    shares = (rng.random((2000, 1500)) < 0.02).astype(float)
    column = read_covariate("x", (rows < part * 2000).tolist())
    estimate, spread, _ = regress(
        shares, rows, [column.encode(rows, rows * 0 + 1)], rows
    )
    low, high = spread.interval(estimate)
    assert 0.93 < np.mean((low < 0) & (high > 0)) <= most
    assert spread.p_value(estimate).min() > 1e-5


# What is found


def test_planted_effects_are_found_and_no_others():
    found = TABLES.effects(["treatment", "party", "age (years)", "date", "language"])
    assert row(found, "ant", "treatment").verdict == "higher"
    assert row(found, "cod", "language[fr]").verdict == "higher"
    assert set(found.query("column in ['party', 'age (years)']").verdict) == {"chance"}
    curve = found[(found.topic == TOPIC["bee"]) & (found.column == "date")]
    assert curve.verdict.iloc[0] == "chance"  # the slope
    assert set(curve.verdict[curve.value > "2024-09"]) >= {"lower"}
    peak = curve.loc[curve.estimate.idxmax()]
    assert (peak.verdict, peak.value[:7]) in [("higher", f"2024-0{n}") for n in (6, 7)]


def test_a_trends_slope_is_by_the_year():
    days = np.argsort(np.argsort(SHARES[:, 0])) // 2
    found = TABLES.effects({"when": np.datetime64("2020-01-01") + days}).iloc[0]
    expected = np.polyfit(days / 365.25, SHARES[:, 0], 1)[0]
    assert (found.term, found.verdict) == ("when", "higher")
    assert found.estimate == pytest.approx(expected, rel=0.03)


def test_topics_of_one_language_are_no_finding_about_it_or_its_proxies():
    with pytest.warns(AlignmentWarning):
        model = fit()
    region = (TABLE.language == "fr") ^ (np.arange(N_ROWS) % 10 == 0)
    tables = TopicTables(model, TABLE.assign(region=region))
    for column in ("language", "region"):
        found = tables.effects(column)
        assert found.estimate.abs().max() > 0.2
        assert "bridge" in set(found.verdict) <= {"bridge", "chance"}
    assert set(tables.effects(["region", "language"]).verdict[::2]) == {"chance"}
    assert "higher" in set(tables.effects("treatment").verdict)
    by = tables.by("language").groupby("topic")
    assert (by.low.max() < by.high.min()).all()


def test_reposts_are_no_further_evidence():
    reposts = TABLE[:40].assign(text="RT @someone " + TABLE.text[:40].str.upper())
    tables = TopicTables(MODEL, pd.concat([TABLE, *[reposts] * 20]))
    with pytest.warns(UserWarning, match="800 of 1,700 documents repeat"):
        found = tables.effects("party")
    assert_allclose(found[FIGURES], TABLES.effects("party")[FIGURES], atol=1e-3)
    assert set(tables.effects("party", unit=range(1700)).units) == {1700}


def test_long_texts_are_copies_only_if_they_end_alike():
    texts = [f"{TABLE.text[0]} " * 10 + text for text in TABLE.text[:20]] * 2
    table = pd.DataFrame({"text": texts, "language": TABLE.language[0], "x": range(40)})
    with pytest.warns(UserWarning, match="20 of 40 documents repeat"):
        TopicTables(MODEL, table).effects("x")


def test_a_few_authors_are_little_evidence():
    author = TABLE.subject + TABLE.party
    column = {
        "side": author.isin(["antBlue", "antRed", "antGreen", "beeRed", "dogRed"])
    }
    assert row(TABLES.effects(column), "ant", "side[True]").p_value < 1e-9
    assert row(TABLES.effects(column, unit=author), "ant", "side[True]").p_value > 0.01


def test_a_tiny_group_gets_no_interval():
    found = TABLES.effects(["x"] * 1 + ["y"] * 3 + TABLE.party[4:].tolist())
    is_tiny = found.value.isin(["x", "y"])
    assert list(found.verdict == "too_few") == list(is_tiny)
    assert list(found.low.isna()) == list(found.p_value.isna()) == list(is_tiny)


# Reading the columns


def test_every_kind_of_table_gives_the_same(tmp_path):
    TABLE.to_csv(tmp_path / "texts.csv", index=False)
    names = ["Treatment", "party", "age (years)", "date"]
    expected = TABLES.effects(names)
    for X in (
        pl.from_pandas(TABLE),
        TABLE.to_dict("list"),
        TABLE.assign(date=pd.to_datetime(TABLE.date)).set_index(TABLE.index[::-1]),
        read_table(tmp_path / "texts.csv"),
    ):
        found = TopicTables(MODEL, X).effects(names)
        assert list(found["term"]) == list(expected.term)
        assert_allclose(found["high"], expected.high)


def test_rows_without_a_value_are_left_out_aloud():
    ages = ["n/a", "", None, *map(str, TABLE["age (years)"][3:])]
    with (
        pytest.warns(UserWarning, match="'n/a' as missing"),
        pytest.warns(UserWarning, match="3 of 900 documents have no value of 'age'"),
    ):
        found = TABLES.effects({"age": ages, "party": TABLE.party})
    expected = TopicTables(MODEL, TABLE[3:]).effects(["age (years)", "party"])
    assert_allclose(found[FIGURES], expected[FIGURES])


def test_numbers_can_stand_for_groups():
    codes = TABLE.party.map({"Blue": 1, "Green": 2, "Red": 3})
    for found in (
        TABLES.effects(codes, categorical="party"),
        TABLES.effects(codes.astype("category")),
        TABLES.effects({"party_id": codes}),
        TABLES.effects("0" + codes.astype(str)),
    ):
        assert_allclose(found[FIGURES], TABLES.effects("party")[FIGURES])


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ([], {}, "at least one column"),
        (["party", "age"], {}, "no column 'age'"),
        (["party", "party"], {}, "named twice"),
        (["party", "PARTY"], {}, "'party' and 'PARTY' cannot be told apart"),
        (
            {"a": TABLE.party, "b": TABLE.treatment, "c": TABLE.party < "C"},
            {},
            "'a' and 'c'",
        ),
        ("text", {}, "900 values in 900 documents"),
        ({"id": range(N_ROWS)}, {}, "pass it as `unit`"),
        ([1] * N_ROWS, {}, "the same value"),
        ([None] * N_ROWS, {}, "No document has"),
        ([np.inf, *range(N_ROWS - 1)], {}, "finite"),
        (["a", "b"] * 100, {}, "200 values for 900"),
        ("party", {"reference": {"party": "Pink"}}, "its values are 'Blue'"),
        ("party", {"reference": "Red"}, "must be a dict"),
        ("party", {"categorical": "date"}, "those asked for"),
        ("party", {"unit": [1]}, "unit has 1 values"),
        ("party", {"date_format": "%d/%m/%Y"}, "does not fit"),
    ],
)
def test_bad_columns_are_refused(columns, options, message):
    with pytest.raises(ValueError, match=message):
        TABLES.effects(columns, **options)


# Shares by group


def test_by_crosses_columns_and_gives_intervals():
    found = TABLES.by(["date", "treatment"], period="quarter")
    quarters = pd.to_datetime(TABLE.date).dt.quarter
    groups = pd.DataFrame(SHARES).groupby([quarters, TABLE.treatment])
    assert list(found.iloc[4, :2]) == ["2024 Q1", 1]
    assert_allclose(found.share, groups.mean().stack())
    assert_allclose(found.high - found.low, 2 * 1.98 * groups.sem().stack(), rtol=0.1)
    with pytest.raises(ValueError, match="needs dates"):
        TABLES.by(["party", "treatment"], period="month")


def test_a_group_without_a_topic_could_still_have_some():
    group = (TABLE.subject != "ant") & (TABLE.index < 40)
    found = TABLES.by(group)
    found = found[found["topic"] == TOPIC["ant"]].iloc[1]
    assert found.share < 0.01
    assert 0.5 < found.high / stats.beta.ppf(0.975, 0.5, group.sum() + 0.5) < 1.5
    assert TABLES.by(TABLE.index < 4).low.isna().tolist() == [False] * 4 + [True] * 4


def test_copies_do_not_narrow_the_intervals_of_by():
    found = TopicTables(MODEL, pd.concat([TABLE] * 3)).by("party")
    assert_allclose(found[["low", "high"]], TABLES.by("party")[["low", "high"]])


# The report and the plot


@pytest.mark.parametrize("name", ["treatment", "party", "date", "subject", "language"])
def test_the_report_has_the_same_verdicts(name):
    grouping = group_column(name, TABLE[name].tolist(), "auto", None)
    findings = describe_grouping(TABLES._analysis, grouping)["findings"]
    found = TABLES.effects(name).query("verdict in @FOUND")
    assert findings["found"] == sorted(set(found.topic))
    if name == "subject":
        assert findings["marks"][TOPIC["bee"]] == "-+--"
    if name == "language":
        assert findings["marks"][TOPIC["cod"]] == "-+"
        assert findings == describe_language_findings(TABLES._analysis)
    if name == "treatment":
        assert findings["lines"][TOPIC["ant"]].endswith("rises with treatment")
    if name == "date":
        assert "high around 2024-0" in findings["lines"][TOPIC["bee"]]


def test_the_report_says_what_it_could_not_test():
    grouping = group_column("text", TABLE.text.tolist(), "auto", None)
    findings = describe_grouping(TABLES._analysis, grouping)["findings"]
    assert (findings["kind"], findings["found"]) == (None, [])


def test_the_plot_draws_the_tables_intervals():
    effects = TABLES.effects(["treatment", "party"])
    display = TopicEffectsDisplay.from_estimator(
        MODEL, TABLE, ["treatment", "party"], topics=[0, 1, 2, 3], ax=Figure().gca()
    )
    (bars,), own = display.errorbars_, effects.query("term == 'treatment'")
    ends = np.array(bars[2][0].get_segments())[:, :, 0]
    assert_allclose(ends, 100 * own[["low", "high"]])
    (hollow,) = (one for one in display.ax_.lines if one.get_color() == "white")
    assert_allclose(hollow.get_xdata(), 100 * own.estimate[~own.verdict.isin(FOUND)])
    other = TopicEffectsDisplay(pl.from_pandas(effects), column="party")
    assert len(other.plot(Figure().gca()).errorbars_) == 3
    with pytest.raises(ValueError, match="column must be one of 'treatment', 'party'"):
        TopicEffectsDisplay(effects, column="date").plot()


def test_the_plot_of_a_trend_starts_with_the_clearest():
    effects = TABLES.effects("date")
    display = TopicEffectsDisplay(effects).plot(Figure().gca())
    display.figure_.draw_without_rendering()
    heights = effects.estimate[effects.topic == TOPIC["bee"]][1:]
    assert_allclose(display.errorbars_[0][0].get_ydata().astype(float), 100 * heights)
