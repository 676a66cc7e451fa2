"""What an element's class and id say about it, as bits."""

import re
import string
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sameshelf.pages.word_search import any_of

# A stem of four letters or more counts anywhere in a word; a shorter one must be the whole word.
STEMS = {
    "header": "header masthead head hd hdr kopf cabecera entete",
    "nav": "nav navi navbar navmenu navlink navwrap navcon topnav mainnav subnav globalnav sitenav gnav sidenav",
    "menu": "menu",
    "footer": "foot ft ftr colophon fuss pie pied rodape",
    "content": "content inhalt conteudo contenido contenu body bd",
    "main": "main primary middle center centre",
    "top": "top topbar topnav topmenu upper utility announcement",
    "bottom": "bottom btm",
    "logo": "logo branding",
    "side": "side rail secondary widget",
    "column": "left right col column",
    "crumbs": "crumb",
    "paging": "pagination pager paging pagenav prev next",
    "search": "search suche query",
    "account": "login signin account register user auth",
    "signup": "newsletter subscri signup mailing optin",
    "form": "form forms field input",
    "filter": "filter facet refine layered filtr",
    "sort": "sort orderby ordering",
    "tools": "tool control actions options",
    "product": "product pdp produkt",
    "price": "price preis",
    "description": "descri detail summary overview spec specs specif feature",
    "article": "article entry story prose richtext rte markdown wysiwyg blog",
    "post": "post message answer question thread topic",
    "comment": "comment respond reply disqus",
    "review": "review rating testimonial",
    "related": "related recommend similar upsell popular trending recent latest also more",
    "social": "social share sharing follow",
    "advert": "ad ads advert sponsor promo cta",
    "banner": "banner hero",
    "consent": "cookie consent gdpr onetrust ot cky cmplz",
    "popup": "modal popup dialog drawer overlay offcanvas popover flyout tooltip",
    "unseen": "hidden hide sr skip invisible offscreen reader",
    "meta": "meta author byline date time bio signature stats",
    "legal": "copy legal credit disclaimer",
    "card": "card tile teaser item",
    "title": "title heading headline",
    "button": "btn button",
    "cart": "cart basket checkout",
    "wrapper": "wrap container page inner outer",
    "mobile": "mobile",
    "submenu": "sub submenu subnav dropdown mega",
    "slider": "slide carousel swiper gallery",
    "tabs": "tab tabs accordion faq collaps",
    "contents": "toc",
    "links": "links",
    "list": "list grid results collection",
    "caption": "caption quote",
    "topics": "tag tags categor badge",
}
# A name like "site-header" is about the page; one like "card-header" is not.
PAGE_WIDE = ("header", "nav", "menu", "footer", "content", "main")
NAMES = (*STEMS, *(f"page {name}" for name in PAGE_WIDE), "undisplayed")
BIT = {name: 1 << place for place, name in enumerate(NAMES)}

PAGE_WIDE_BITS = (1 << len(PAGE_WIDE)) - 1
PARTICULAR = 1 << len(NAMES)
GENERAL_WORD = re.compile(
    "(?:site|page|global|main|top|primary|wrap(?:per)?|container|inner|outer|area|section|bar|block|box|region|zone|div"
    "|layout|holder|shopify|group|masthead|head(?:er)?|navi?(?:gation)?|menu|foot(?:er)?|colophon|contents?|body)+|..?"
)
LONGEST_NAMES = 400
CACHED = 1 << 15

_KEPT = {**dict.fromkeys(string.whitespace, " "), "[": ":"} | {kept: kept for kept in f"{string.ascii_letters}\0:"}
_SIMPLIFIED = "".join(_KEPT.get(chr(byte), "-") for byte in range(256)).encode()
_SMALL_LETTERS_ALONE = bytes.maketrans(b"\0:-", b"   ").lower()
_STEM_BITS = [(stem, BIT[name]) for name, stems in STEMS.items() for stem in stems.split()]
_LONG_STEM = any_of(stem for stem, _ in _STEM_BITS if len(stem) > 3)
_BITS_OF_STEM = {stem: sum({bit for other, bit in _STEM_BITS if other == stem}) for stem, _ in _STEM_BITS}


def mask(*names: str) -> int:
    return sum(BIT[name] for name in names)


def name_bits(values: list[str]) -> NDArray[np.uint64]:
    """The bits of each class attribute, id or custom tag. Few names come again on another site, but their words do."""
    joined = "\0".join([value[:LONGEST_NAMES] for value in ("", *values)])
    if joined.count("\0") > len(values):
        return name_bits([value.replace("\0", "-") for value in values])
    letters = np.frombuffer(f"{joined}-".encode(errors="replace").translate(_SIMPLIFIED), np.uint8)
    # A capital starts a word after or before a small letter, as in "siteNav" and "UINav".
    if len(capitals := ((letters >= ord("A")) & (letters <= ord("Z"))).nonzero()[0]):
        is_beside_small = np.maximum(letters[capitals - 1], letters[capitals + 1]) >= ord("a")
        letters = np.insert(letters, capitals[is_beside_small], ord("-"))
    is_letter, words = letters >= ord("A"), letters.tobytes().translate(_SMALL_LETTERS_ALONE).split()
    name_starts = (letters <= ord(" ")).nonzero()[0]
    of_words = np.frombuffer(b"".join(map(_bits_of_word, words)) + bytes(8), "<u8")
    firsts = (is_letter[1:] > is_letter[:-1]).nonzero()[0].searchsorted(name_starts)
    bits = np.bitwise_or.reduceat(of_words, firsts)
    # A name with no words was given the next one's first.
    bits[:-1][firsts[:-1] == firsts[1:]] = 0
    bits = np.where(bits & PARTICULAR, bits ^ PARTICULAR, bits | (bits & PAGE_WIDE_BITS) << len(STEMS))
    # Utility classes with a condition or a value in them, as "md:top-[3px]", describe looks only.
    bits[name_starts.searchsorted((letters == ord(":")).nonzero()[0]) - 1] = 0
    return np.bitwise_or.reduceat(bits, (letters[name_starts] == 0).nonzero()[0])


@lru_cache(CACHED)
def _bits_of_word(letters: bytes) -> bytes:
    """As eight bytes. Joining those makes an array several times as fast as converting numbers."""
    word = letters.decode()
    bits = _BITS_OF_STEM.get(word, 0)
    for stem in _LONG_STEM.findall(word):
        bits |= _BITS_OF_STEM[stem]
    is_general = len(word) < 30 and GENERAL_WORD.fullmatch(word)
    return (bits if is_general else bits | PARTICULAR).to_bytes(8, "little")
