"""Reading and writing dictionaries."""

import gzip
import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from sklearn_mtm import Lexicon
from sklearn_mtm.datasets import sample_path

PAIRS = [("maji", "water"), ("moto", "fire")]


@pytest.fixture
def read(tmp_path):
    def read(text, language="sw", name="words.txt", **options):
        data = text if isinstance(text, bytes) else text.encode()
        (tmp_path / name).write_bytes(data)
        return Lexicon.read({language: tmp_path / name}, **options)

    return read


def translations(lexicon):
    found = {}
    for word, translation, _ in lexicon.to_pairs()[lexicon.languages[0]]:
        found.setdefault(word, set()).add(translation)
    return found


@pytest.mark.parametrize(
    "text",
    [
        "maji\twater\nmoto\tfire",
        "maji water\nmoto  fire\n",
        "maji water 1\nmoto fire 2\n",
        '\ufeffWord,Translation\r\n"maji", water\r\n,\r\n\r\nmoto,fire,\r\n',
        "sep=;\nmaji;water;0,5\nmoto;fire;2\n",
        "My words,,\n\nEnglish,note,Swahili\nwater,,maji\nfire,noun,moto\n",
        "Words, by me\n\nword\ttranslation\nmaji\twater\nmoto\tfire\n",
        "Words, by me\n\nword,translation\nmaji,water\nmoto,fire\n",
        "# a comment, of sorts\nen\tsw\nwater\tmaji\nen\tsw\nfire\tmoto\n",
        "neno,tafsiri,count\nmaji,water,3\nmoto,fire,1\nmoto,ice,0\n",
    ],
)
def test_word_lists_as_people_save_them(read, text):
    assert read(text) == Lexicon.from_pairs({"sw": PAIRS})


def test_gzip_and_several_files(read, tmp_path):
    first = read(gzip.compress(b"moto\tfire\t50\n"), name="a.tsv.gz")
    second = read("moto,hot\n", name="b.csv")
    both = Lexicon.read({"sw": [tmp_path / "a.tsv.gz", str(tmp_path / "b.csv")]})
    assert both == first | second
    assert both.translate("moto", "sw") == [("fire", 0.5), ("hot", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("maji\twater\n\nmoto\n", "line 3: a word and its translation"),
        ("maji\nmoto\tfire\n", "line 1: a word and its translation"),
        ("maji\nmoto\n", "line 1: a word and its translation"),
        ("maji,water\nmoto,fire,heat\n", "line 2: the weight 'heat'"),
        ("maji;water;1,234\n", "line 1: .*thousands or decimals"),
        ("maji\twater\t-1\n", "line 1: .*0 or more"),
        ('maji,water\nmoto,"fire\n', "line 2: the quotation"),
        ("word,translation\nmoto,fire,heat\n", "line 2: .*3 cells"),
        ("Swahili,French\nmoto,feu\n", "line 1: the header names"),
        (b"maji\twater\nmoto\tbr\xfbl\n", "line 2: not UTF-8"),
        ('{"text": "maji"}\n', "line 1: not an entry of Wiktextract"),
        ("水 水 [shui3] /water/\n", "is for Chinese"),
        ("word,count\nmaji,20\nmoto,3\n", "a column of numbers"),
        ("", "no translations"),
    ],
)
def test_bad_files_are_named(read, text, message):
    with pytest.raises(ValueError, match=rf"words\.txt.*{message}"):
        read(text)


@pytest.mark.parametrize("header", ["", "source,target\n"])
def test_swapped_columns_are_read_the_other_way_round(read, header):
    rows = ["and,und", "with,mit", "not,nicht", "we,wir", "but,aber", "or,oder"]
    with pytest.warns(UserWarning, match=r"words\.txt: the columns look sw") as caught:
        lexicon = read(header + "\n".join(rows), "de")
    assert caught[0].filename == __file__
    assert lexicon == Lexicon.from_pairs({"de": [r.split(",")[::-1] for r in rows]})
    exact = read("word,translation,weight\n" + ",1\n".join([*rows, ""]), "de")
    assert translations(exact)["with"] == {"mit"}


def test_translations_into_another_language_than_the_target_are_refused():
    with pytest.raises(ValueError, match=r"de\.tsv.*look English.*'fr'"):
        Lexicon.read({"de": sample_path("de.tsv")}, target="fr")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Mannschaft {f}\tteam", {"Mannschaft": {"team"}}),
        ("Bank <Bk.> [fin.]\tbank (money, loans)", {"Bank": {"bank"}}),
        ("Arzt|Ärzte\tdoctor", {"Arzt": {"doctor"}, "Ärzte": {"doctor"}}),
        ("Hund {m} | Hunde\tdog | dogs", {"Hund": {"dog"}, "Hunde": {"dogs"}}),
        ("voiture\tcar, automobile", {"voiture": {"car", "automobile"}}),
        ('See,"lake; sea/ocean"', {"See": {"lake", "sea", "ocean"}}),
        ("医者、医師\tdoctor", {"医者": {"doctor"}, "医師": {"doctor"}}),
        ("km/h\t1,000 metres an hour", {"km/h": {"1,000 metres an hour"}}),
        ("tja\twell, what can one do now", {"tja": {"well, what can one do now"}}),
        ("Komma\t,", {"Komma": {","}}),
    ],
)
def test_notes_are_dropped_and_alternatives_are_entries(read, line, expected):
    assert translations(read(line, "de")) == expected


@pytest.mark.parametrize(
    ("header", "language", "word"),
    [
        ("English,Sinhala", "si", "වතුර"),
        ("English,Tigrinya", "ti", "ማይ"),
        ("Englisch,Deutsch", "de", "Wasser"),
        ("English (US),Kiswahili", "sw", "maji"),
    ],
)
def test_a_header_names_any_language(read, header, language, word):
    assert translations(read(f"{header}\nwater,{word}", language)) == {word: {"water"}}


def test_gatitos_as_json_lines(read):
    records = [
        {"sl": "en", "tl": "sw", "src": "water", "trgs": ["maji"]},
        {"sl": "sw", "tl": "en", "src": "moto", "trgs": ["fire", "heat (n.)"]},
        {"sl": "en", "tl": "om", "src": "water", "trgs": ["bishaan"]},
    ]
    text = "\n".join(map(json.dumps, records))
    assert translations(read(text)) == {"maji": {"water"}, "moto": {"fire", "heat"}}
    with pytest.raises(ValueError, match="line 4: not an entry of GATITOS"):
        read(text + '\n{"src": "fire"}')


@pytest.mark.parametrize(
    ("code", "language"), [("sh", "hr"), ("sh", "bs"), ("sh", "sr"), ("zh", "yue")]
)
def test_wiktionary_has_one_heading_for_some_languages(read, code, language):
    records = [
        {"word": "voda", "lang_code": code, "senses": [{"glosses": ["water"]}]},
        {
            "word": "dog",
            "lang_code": "en",
            "translations": [{"code": code, "word": "pas"}],
        },
        {"word": "pes", "lang_code": "sl", "senses": [{"glosses": ["dog"]}]},
    ]
    lexicon = read("\n".join(map(json.dumps, records)), language)
    assert translations(lexicon) == {"voda": {"water"}, "pas": {"dog"}}


@pytest.mark.parametrize(
    ("code", "word", "other"), [("zh", "医生", "醫生"), ("ja", "いしゃ", "医者")]
)
def test_a_wiktextract_record_with_only_redirects(read, code, word, other):
    records = [
        {"word": word, "lang_code": code, "redirects": [other]},
        {"word": other, "lang_code": code, "senses": [{"glosses": ["doctor"]}]},
    ]
    lexicon = read("\n".join(map(json.dumps, records)), code)
    assert translations(lexicon) == {word: {"doctor"}, other: {"doctor"}}


def test_cedict(read):
    text = """# CC-CEDICT
#! version=1
書 书 [shu1] /book/letter (in the post)/CL:本[ben3],冊|册[ce4]/to write; to record/
説 説 [shuo1] /old variant of 說|说[shuo1]/
說 说 [[shuo1]] /to tell sb/Taiwan pr. [shui4]/
北大 北大 [Bei3 da4] /Peking University, abbr. for 北京大學|北京大学[Bei3]/
"""
    assert translations(read(text, "zh")) == {
        **{word: {"book", "letter", "write", "record"} for word in "書书"},
        **{word: {"tell"} for word in "説說说"},
        "北大": {"Peking University"},
    }
    with pytest.raises(ValueError, match="line 7: CC-CEDICT"):
        read(text + "水 水 [shui3] /wat", "zh")


def test_wiktextract(read):
    forms = [{"form": "Hauses"}, {"form": "de-ndecl", "tags": ["inflection-template"]}]
    plural = {"glosses": ["plural of Haus"], "form_of": [{"word": "Haus"}]}
    tables = [{"code": "de", "word": "Hund"}, {"lang_code": "fr", "word": "chien"}]
    records = [
        {"word": "Häuser", "lang_code": "de", "senses": [plural]},
        {
            "word": "Haus",
            "lang_code": "de",
            "forms": forms,
            "senses": [
                {"glosses": ["A house, home (where one lives)."]},
                {"glosses": ["building in which plays are staged"]},
                {"tags": ["no-gloss"]},
            ],
        },
        {"title": "haus", "redirect": "Haus"},
        {"word": "eau", "lang_code": "fr", "senses": [{"glosses": ["water"]}]},
        {"word": "dog", "lang_code": "en", "senses": [{"translations": tables}]},
    ]
    text = "\n".join(map(json.dumps, records))
    assert translations(read(text, "de")) == {
        **{word: {"house", "home"} for word in ["Haus", "Hauses", "Häuser"]},
        "Hund": {"dog"},
    }
    assert translations(read(text, "fr")) == {"eau": {"water"}, "chien": {"dog"}}
    with pytest.raises(ValueError, match="no translations from 'sw'"):
        read(text)


CELLS = st.text("xé水\"',;=-#{}()|/ ", min_size=1, max_size=5).filter(str.strip)


@seed(0)
@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.tuples(CELLS, CELLS, st.floats(0.001, 1000)), min_size=1, max_size=5),
    st.sampled_from(["words.tsv", "words.csv", "words.CSV.gz"]),
)
def test_what_is_written_reads_back(tmp_path_factory, pairs, name):
    paths = {"sw": tmp_path_factory.getbasetemp() / name}
    lexicon = Lexicon.from_pairs({"sw": pairs})
    lexicon.write(paths)
    assert Lexicon.read(paths) == lexicon


def test_a_written_word_is_no_formula(tmp_path):
    Lexicon.from_pairs({"sw": [("=maji", "water")]}).write({"sw": tmp_path / "sw.tsv"})
    assert (tmp_path / "sw.tsv").read_text().splitlines()[1] == "'=maji\twater\t1"
