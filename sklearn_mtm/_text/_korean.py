"""Korean nouns without the particles and light verbs that are written onto them."""

import re

_SYLLABLES = [chr(point) for point in range(0xAC00, 0xD7A4)]
_OPEN = "".join(_SYLLABLES[::28])  # with no final consonant
_RIEUL = "".join(_SYLLABLES[8::28])

# Many particles have one form after a consonant and another after a vowel. This tells
# them from most nouns' own last syllables, as in 전문가 and 마을.
_OBJECT = f"(?<![{_OPEN}])을|를"
_PLACE = "(?:에(?:게서?|서)?|한테서?|으로[서써]?|부터|까지|처럼)(?:부터)?[는도만의]?"
_CASE = f"{_OBJECT}|{_PLACE}|(?<![{_OPEN}])[이은]|(?<=[{_OPEN}])[가는]|의"
_PARTICLE = (
    f"{_CASE}|(?:(?<![{_OPEN}])과|(?<=[{_OPEN}])와|(?<=[{_OPEN}{_RIEUL}])로[서써]?"
    "|보다|마다|조차|께서)(?:부터)?[는도만의]?|도|만[이을은의]?|만큼"
    f"|(?<![{_OPEN}])이[나랑란]"
)
_COPULA = (
    "이(?:다|며|고|자|지만|므로|기도|야|에요)|입니[다까]|예요|인[데지가]|(?:이었|였).{1,6}"
    "|이?라[고는며]"
)
_LIGHT_VERB = (
    "[하되][다고는며여어게기지자면려도던거였었므니나세시십겠더].{,6}"
    "|[했됐].{1,6}|[합됩]니[다까]|[한된]다.{,4}|[한할된될해돼]"
    "|[해돼][서야도요라줘주줄봐보놔졌진].{,6}"
    "|시[키켜켰킨킬].{,6}|[함됨]으로써"
)
_REQUEST = "줘요?|주세요|줄래요?|주십시오"
_ENDING = re.compile(
    # Looking at the first syllable saves most of the time.
    "(?=[가과까께는도돼됐되된될됨됩들라로를마만보부시에였예와으은을의이인입적조주줄줘처하한할함합해했])"
    f"(?:(?:들|적(?=으로|이[다며고었]))?(?:{_PARTICLE}|{_COPULA})|들|적인"
    f"|{_LIGHT_VERB}|{_REQUEST})$"
)
# After one syllable, most endings are more likely the rest of a word, as in 국가.
_SHORT = re.compile(
    f"(.)(?:{_OBJECT}|{_PLACE})"
    f"|([것곳글길꽃꿈년눈돈등땅때맛명몸물밥불비빛삶술옷왕월잠집책힘])(?:들?(?:{_CASE})|들)"
    # No noun begins with one of these auxiliary verbs.
    "|([있없않했됐싶같많것]).+"
)
# Nouns whose own last syllable looks like an ending.
_NOUN = re.compile(
    "(?:주의|회의|강의|합의|협의|논의|놀이|[걸잡덩갱높낮]이|변이|편이|몸길이|어린이|젊은이"
    "|고양이|호랑이|원숭이|거북이|[팡팽둥]이|떡볶이|반도|속도|온도|밀도|[예거]제도|교도"
    "|난이도|해상도|정확도|인지도|신뢰도|의존도|만족도|제주도|경기도|강원도"
    "|지하도|그리스도|닌텐도|홋카이도"
    "|도로|회로|원자로|활주로|카이로|오슬로|스스로|그대로|학과|결과|효과|백과|십자가|정치가"
    "|지중해|[북남]극해|발트해|[피재]해|벨기에|남북한|[권제기]한|역할)$"
)
is_hangul = re.compile("[가-힣]+").fullmatch


def without_ending(word: str) -> str:
    """Return a word without its particle, its copula or its form of 하다 or 되다."""
    if short := _SHORT.fullmatch(word):
        return short[short.lastindex or 0]
    ending = _ENDING.search(word, 2)
    if ending is None:
        return word
    # The ending that was found may begin inside a noun, as in 고속도로는.
    is_inside = _NOUN.search(word, max(ending.start() - 3, 0), ending.start() + 1)
    return word[: ending.start() + bool(is_inside)]
