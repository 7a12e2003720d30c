"""The characters and place names on the world's plates, by script."""

from alpr_tf.core.alphabet import DEFAULT_CHARACTERS, PROVINCES

MARKED_LETTERS = "ÄÖÜÅČĆŠŽĐ"
CHINESE_SUFFIXES = "警学港澳挂领使"
KOREAN_SYLLABLES = (
    "가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주바사아자배하허호"
)
THAI_LETTERS = "กขคฆงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"
EGYPTIAN_LETTERS = "ابجدرسصطعفقلمنهوی"
IRANIAN_LETTERS = "بجدسصطقلمنهوی"
RARE_IRANIAN_LETTERS = "عتپثزشفکگا"
MOROCCAN_LETTERS = "ابدهوط"
HIRAGANA = "あいうえかきくけこさすせそたちつてとなにぬねのはひふほまみむめもやゆよらりるれろわを"
ARABIC_DIGITS, PERSIAN_DIGITS = "٠١٢٣٤٥٦٧٨٩", "۰۱۲۳۴۵۶۷۸۹"
BENGALI_DIGITS, DEVANAGARI_DIGITS = "০১২৩৪৫৬৭৮৯", "०१२३४५६७८९"


def names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


KOREAN_REGIONS = names(
    "서울 부산 대구 인천 광주 대전 울산 세종 경기 강원 충북 충남 전북 전남 경북 경남 제주"
)
JAPANESE_PLACES = names("""
    札幌 函館 旭川 室蘭 苫小牧 釧路 知床 帯広 北見 青森 弘前 八戸 岩手 盛岡 平泉 宮城 仙台 秋田
    山形 庄内 福島 会津 郡山 白河 いわき 水戸 土浦 つくば 宇都宮 那須 とちぎ 栃木 群馬 前橋 高崎
    大宮 川口 所沢 川越 熊谷 春日部 越谷 千葉 成田 習志野 市川 船橋 袖ケ浦 市原 野田 柏 松戸 品川
    世田谷 練馬 杉並 板橋 足立 江東 葛飾 八王子 多摩 横浜 川崎 湘南 相模 山梨 富士山 新潟 長岡 上越
    長野 松本 諏訪 富山 石川 金沢 福井 岐阜 飛騨 静岡 浜松 沼津 伊豆 名古屋 豊橋 三河 岡崎 豊田
    尾張小牧 一宮 春日井 三重 鈴鹿 四日市 伊勢志摩 滋賀 京都 大阪 なにわ 和泉 堺 神戸 姫路 奈良
    飛鳥 和歌山 鳥取 島根 出雲 岡山 倉敷 広島 福山 山口 下関 徳島 香川 高松 愛媛 高知 福岡 北九州
    久留米 筑豊 佐賀 長崎 佐世保 熊本 大分 宮崎 鹿児島 奄美 沖縄
""")


def _each_once(*parts: str) -> str:
    return "".join(dict.fromkeys("".join(parts)))


CHINESE = PROVINCES + CHINESE_SUFFIXES
KOREAN = _each_once(KOREAN_SYLLABLES, *KOREAN_REGIONS)
ARABIC = _each_once(EGYPTIAN_LETTERS, IRANIAN_LETTERS, RARE_IRANIAN_LETTERS, MOROCCAN_LETTERS)
JAPANESE = _each_once(HIRAGANA, *JAPANESE_PLACES)
WORLD_CHARACTERS = _each_once(
    DEFAULT_CHARACTERS, MARKED_LETTERS, CHINESE, KOREAN, THAI_LETTERS, ARABIC, JAPANESE
)
"""The alphabet of the shipped `spotter` models, in the order of their classes."""
