"""The month that a text names, in the languages of Europe and East Asia."""

import functools
import re

# For each month, its names on their own and after a day's number.
_NAMES = (
    (
        "january januar janvier enero janeiro gennaio januari tammikuu tammikuuta styczeń stycznia leden ledna "
        "január januára ianuarie ocak ιανουαρίου январь января січень січня януари gener jaanuar janvāris sausis "
        "sausio"
    ),
    (
        "february februar février febrero fevereiro febbraio februari helmikuu helmikuuta luty lutego únor února "
        "február februára februarie şubat φεβρουαρίου февраль февраля лютий лютого февруари febrer veebruar "
        "februāris vasaris vasario"
    ),
    (
        "march märz mars marzo março maart marts maaliskuu maaliskuuta marzec marca březen března marec március "
        "martie mart μαρτίου март марта березень березня març maret märts kovas kovo"
    ),
    (
        "april avril abril aprile huhtikuu huhtikuuta kwiecień kwietnia duben dubna apríl apríla április aprilie "
        "nisan απριλίου апрель апреля квітень квітня април aprill aprīlis balandis balandžio"
    ),
    (
        "may mai mayo maio maggio mei maj toukokuu toukokuuta maja květen května máj mája május mayıs μαΐου май "
        "мая травень травня maig maijs gegužė gegužės"
    ),
    (
        "june juni juin junio junho giugno kesäkuu kesäkuuta czerwiec czerwca červen června jún júna junij június "
        "iunie haziran ιουνίου июнь июня червень червня юни juny juuni jūnijs birželis birželio"
    ),
    (
        "july juli juillet julio julho luglio heinäkuu heinäkuuta lipiec lipca červenec července júl júla julij "
        "július iulie temmuz ιουλίου июль июля липень липня юли juliol juuli jūlijs liepa liepos"
    ),
    (
        "august août agosto augustus augusti elokuu elokuuta sierpień sierpnia srpen srpna augusta avgust "
        "augusztus ağustos αυγούστου август августа серпень серпня agost agustus augusts rugpjūtis rugpjūčio"
    ),
    (
        "september septembre septiembre setembro settembre syyskuu syyskuuta wrzesień września září septembra "
        "szeptember septembrie eylül σεπτεμβρίου сентябрь сентября вересень вересня септември setembre septembris "
        "rugsėjis rugsėjo"
    ),
    (
        "october oktober octobre octubre outubro ottobre lokakuu lokakuuta październik października říjen října "
        "október októbra octombrie ekim οκτωβρίου октябрь октября жовтень жовтня октомври oktoober oktobris "
        "spalis spalio"
    ),
    (
        "november novembre noviembre novembro marraskuu marraskuuta listopad listopada listopadu novembra "
        "noiembrie kasım νοεμβρίου ноябрь ноября листопад листопада ноември novembris lapkritis lapkričio"
    ),
    (
        "december dezember décembre diciembre dezembro dicembre desember joulukuu joulukuuta grudzień grudnia "
        "prosinec prosince decembra decembrie aralık δεκεμβρίου декабрь декабря грудень грудня декември desembre "
        "detsember decembris gruodis gruodžio"
    ),
)
_FULL = {name: month for month, names in enumerate(_NAMES, 1) for name in names.split()}
_WORD = re.compile(r"[^\W\d_]{3,}")
NUMBERED = re.compile(r"([0-9]{1,2})\s*[月월]|th[áa]ng\s*([0-9]{1,2})", re.IGNORECASE)
_NUMERALS = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_SPELLED = re.compile(f"([{''.join(_NUMERALS)}]+)月")
_LONGEST_SHORT = 5


def month_in(text: str, *, short: bool = True) -> int | None:
    """From 1. A `short` name may be a weekday's too, as `mar` is in French, so a whole one counts first."""
    if found := NUMBERED.search(text):
        number = int(found[1] or found[2])
        return number if 1 <= number <= len(_NAMES) else None
    if (found := _SPELLED.search(text)) and found[1] in _NUMERALS:
        return _NUMERALS.index(found[1]) + 1
    words = _WORD.findall(text.lower())
    months = [*map(_FULL.get, words), *(map(_shortened, reversed(words)) if short else ())]
    return next(filter(None, months), None)


@functools.lru_cache(maxsize=1024)
def _shortened(word: str) -> int | None:
    if len(word) > _LONGEST_SHORT:
        return None
    months = [month for name, month in _FULL.items() if name.startswith(word)]
    # The commonest meaning: `mar` also begins November in Finnish.
    return max(months, key=months.count, default=None)
