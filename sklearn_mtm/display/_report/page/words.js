// Cuts a text into words, and gives each the key by which the vectorizer matches it.

// Where no spaces part the words, each letter stands alone, and a word is a phrase of letters.
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hira}\\p{sc=Kana}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}ーｰ]";
const LETTERS = `(?:(?!${UNSPACED})[\\p{L}\\p{M}\\p{N}])+`;
const WORD = new RegExp(`${UNSPACED}[\\p{M}ﾞﾟ]*|${LETTERS}(?:['’‘׳״\\u00ad\\u200c\\u200d\\u2060]${LETTERS})*`, "gu");

function remembering(compute) {
  const known = new Map();
  return (given) => known.get(given) ?? known.set(given, compute(given)).get(given);
}

/** Return the function that gives each letter of a text its key, for the language at a place. */
const lettersIn = remembering((language) => {
  const keys = new Map(Object.entries({ ...report.spelling.letters, ...report.spelling.languages[language].letters }));
  return (text) => [...text.normalize("NFKC")].map((letter) => keys.get(letter) ?? letter.toLowerCase()).join("");
});

/** Return the function from a word to its key. */
const keysIn = remembering((language) => {
  const own = report.spelling.languages[language];
  const clitics = new RegExp(own.clitics, "g");
  const spell = (word) => lettersIn(language)(word).replace(clitics, "");
  const forms = new Map(own.forms.map((pair) => pair.map(spell)));
  return remembering((word) => forms.get(spell(word)) ?? spell(word));
});

/** Return a text's words, each with its start, its end and its key. */
function wordsIn(text, language) {
  const [keyOf, words] = [keysIn(language), []];
  for (let { 0: found, index: start } of text.matchAll(WORD)) {
    for (const word of text[start - 1] === "#" ? found.split(/(?<=\p{Ll})(?=\p{Lu})/u) : [found]) {
      words.push({ start, end: start += word.length, key: keyOf(word) });
    }
  }
  return words;
}

/** Drop accents. Composing again keeps a Korean syllable from matching the start of another. */
function withoutAccents(text) {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

/** Return a text for a loose match with another, in the reader's language. */
function fold(text) {
  return withoutAccents(lettersIn(reading)(text));
}
