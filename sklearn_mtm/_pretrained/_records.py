"""The models that run without PyTorch: their files, and the languages they know."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sklearn_mtm._data._languages import language_code

CONFIG, TOKENIZER, WEIGHTS = "config.json", "tokenizer.json", "model.safetensors"
# With this file, a text's vector is a dense layer on its first token. Without it, it is
# the mean of its tokens.
DENSE = "2_Dense/model.safetensors"


class File(NamedTuple):
    """A file of a model, as it is published."""

    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Record:
    """A BERT sentence model, at one commit on the Hugging Face Hub."""

    name: str
    revision: str
    max_tokens: int  # of a text, without the special ones around it
    languages: frozenset[str] = field(repr=False)
    files: tuple[File, ...] = field(repr=False)

    @property
    def size(self) -> int:
        """The bytes to download."""
        return sum(file.size for file in self.files)

    def knows(self, language: str) -> bool:
        """Tell whether the model was trained on a language, given by any tag."""
        return language_code(language) in self.languages


def _codes(codes: str) -> frozenset[str]:
    return frozenset(codes.split())


LABSE = Record(
    name="sentence-transformers/LaBSE",
    revision="836121a0533e5664b21c7aacc5d22951f2b8b25b",
    max_tokens=254,
    languages=_codes(
        "af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi "
        "fr fy ga gd gl gu ha haw he hi hmn hr ht hu hy id ig is it ja jv ka kk km kn "
        "ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny or pa pl pt "
        "ro ru rw si sk sl sm sn so sq sr st su sv sw ta te tg th tk tl tr tt ug uk "
        "ur uz vi wo xh yi yo zh zu"
    ),
    files=(
        File(
            CONFIG,
            804,
            "b6bd83d561db8d2ccb7f44dafcd945e39bea16dc2819072ffb10adb45608b029",
        ),
        File(
            TOKENIZER,
            9_621_556,
            "d09046654dc5151fc313613f16768b6ecc1e5e3bddbc9c8aca209a5f23fe3cd3",
        ),
        File(
            WEIGHTS,
            1_883_734_344,
            "77d8e1f2dbab6eb5d3c261ce9d3dbf1e3c69e02938c95f934f94f42c22dfa31f",
        ),
        File(
            DENSE,
            2_362_528,
            "f866c945fa2147ce4940c8ead0b4b20af4217e0f4664bd35f41c2a0967c4fe77",
        ),
    ),
)
MINILM = Record(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    max_tokens=126,
    languages=_codes(
        "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko "
        "ku lt lv mk mn mr ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"
    ),
    files=(
        File(
            CONFIG,
            645,
            "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        ),
        File(
            TOKENIZER,
            9_081_518,
            "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        ),
        File(
            WEIGHTS,
            470_641_600,
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
    ),
)
ENGLISH = Record(
    name="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    max_tokens=254,
    languages=_codes("en"),
    files=(
        File(
            CONFIG,
            612,
            "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        ),
        File(
            TOKENIZER,
            466_247,
            "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        ),
        File(
            WEIGHTS,
            90_868_376,
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
    ),
)
MODELS = {record.name: record for record in (LABSE, MINILM, ENGLISH)}
