"""The grammar words of languages other than English, which a query is better without.

Each list has articles, pronouns, question words, prepositions, conjunctions, particles,
quantifiers, auxiliary and modal verbs, and words of courtesy, in that order.
"""

import re
from functools import cache

from git_pmem.words.letters import folded

LATIN_LANGUAGES = {
    "Spanish": """
        el la los las lo un una unos unas al del yo tú tu él ella ello nosotros vosotros ellos
        ellas usted ustedes me te se nos os le les mi mí mis ti tus su sus nuestro nuestra
        nuestros nuestras este esta estos estas esto ese esa esos esas eso aquel aquella aquello
        que qué quien quién cual cuál cuáles cuyo como cómo cuando cuándo donde dónde cuanto
        cuánto a ante bajo con contra de desde durante en entre hacia hasta para por según sin
        sobre tras y e o u ni pero sino aunque porque pues si sí mientras entonces no ya aún aun
        todavía también tambien tampoco muy más mas menos tan tanto solo sólo siempre nunca ahora
        antes después despues luego aquí aqui ahí allí así asi bien algo nada alguien nadie algún
        alguno alguna algunos ningún ninguna cada todo toda todos todas otro otra otros otras
        mismo misma mucho mucha muchos poco vez veces ser soy eres es somos son era eran fue
        fueron sea sean será sería sido estar estoy estás está estamos están estan estaba esté
        haber he has ha hemos han hay había haya tener tengo tienes tiene tenemos tienen tenga
        tengas poder puedo puedes puede podemos pueden podría podrías debe debes deben debería
        quiero hacer hace haz hecho voy vas va vamos gracias favor hola vale
    """,
    "Portuguese": """
        o a os as um uma uns umas ao aos à às do da dos das no na nos nas num numa pelo pela pelos
        pelas eu tu ele ela nós eles elas você vocês voce me te se lhe lhes meu minha meus minhas
        teu tua seu sua seus suas nosso nossa dele dela este esta estes estas isto esse essa esses
        essas isso aquele aquela aquilo neste nesta nesse nessa nisso deste desta desse dessa
        disso que quê quem qual quais como quando onde quanto até após com contra de desde em
        entre para pra por sem sob sobre e ou nem mas porém porque pois então embora enquanto não
        nao sim já ainda também muito muita muitos mais menos tão só apenas sempre nunca agora
        antes depois aqui aí ali lá assim bem algo nada alguém ninguém algum alguma nenhum cada
        todo toda todos todas tudo outro outra outros mesmo mesma pouco vez vezes ser sou é somos
        são era eram foi foram seja for será seria sido estar estou está estamos estão estava
        esteja estiver ter tenho tem temos têm tinha tiver há haver poder posso pode podemos podem
        poderia deve devem quero fazer faz faça feito vou vai vamos obrigado obrigada favor olá
    """,
    "French": """
        le la les l un une des du de d au aux je j tu il elle on nous vous ils elles me m te t se
        s moi toi lui leur leurs eux y en mon ma mes ton ta tes son sa ses notre nos votre vos ce
        c cet cette ces ça ca cela ceci celui celle ceux qui que qu quoi dont où quel quelle quels
        quelles lequel comment quand pourquoi combien à a après avant avec chez contre dans depuis
        entre jusqu par pendant pour sans selon sous sur vers et ou mais donc or ni car si comme
        parce puis puisque lorsque alors ne n pas non oui plus moins très trop aussi encore déjà
        toujours jamais maintenant ici là ainsi bien rien quelque quelques chaque tout toute tous
        toutes autre autres même aucun aucune peu beaucoup fois être suis es est sommes êtes sont
        était étaient été sera serait soit avoir ai as avons avez ont avait eu aura aurait peux
        peut pouvez peuvent pourrais pourrait dois doit doivent faut veux faire fais fait vais vas
        va merci plaît bonjour voilà
    """,
    "German": """
        der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner
        ich du er sie es wir ihr mich dich sich uns euch mir dir ihm ihn ihnen man mein meine
        meinen meinem dein deine sein seine seinen ihre ihren unser unsere dies diese dieser
        dieses diesen diesem jede jeder jedes jeden wer wen wem was welche welcher welches wie wo
        wann warum wieso ab an am auf aus außer bei beim bis durch für gegen hinter in im ins mit
        nach neben ohne seit über um unter von vom vor während wegen zu zum zur zwischen und oder
        aber sondern denn dass ob weil wenn als falls damit obwohl bevor nachdem sobald also dann
        deshalb nicht nichts nie nein ja doch noch schon nur auch sehr mehr weniger so mal einmal
        nochmal wieder weiter immer jetzt nun hier da dort dabei dafür daran darauf davon dazu
        erst etwas alle alles allen andere anderen viel viele bin bist ist sind seid war waren
        wäre sei gewesen haben habe hab hast hat hatte hatten hätte werden werde wirst wird wurde
        wurden würde worden können kann kannst könnte könntest müssen muss musst sollen soll
        sollte sollten dürfen darf wollen will möchte lass gibt bitte danke hallo
    """,
    "Italian": """
        il lo la i gli le l un uno una del dello della dei degli delle dell al allo alla ai agli
        alle all dal dalla dai dall nel nello nella nei nelle nell sul sulla sui sull io tu lui
        lei noi voi loro mi ti si ci vi ne me te mio mia miei tuo tua suo sua suoi nostro nostra
        questo questa questi queste quello quella quelli quel ciò che chi cui cosa quale quali
        come quando dove quanto perché di a da in con su per tra fra senza sopra sotto dopo prima
        durante e ed o oppure ma però se anche quindi allora mentre poi non no sì già ancora
        sempre mai ora adesso qui qua lì là così bene molto più meno troppo solo poco ogni tutto
        tutta tutti tutte altro altra altri stesso qualche qualcosa niente nulla nessun volta
        volte essere sono sei è siamo siete era erano sia sarà sarebbe avere ho hai ha abbiamo
        hanno aveva sto sta stai viene vengono posso puoi può possiamo possono potresti devo devi
        deve devono bisogna voglio fare fa fai fatto va grazie favore ciao
    """,
    "Dutch": """
        de het een geen ik jij je u hij zij ze wij we jullie mij me jou hem haar ons hen hun men
        zich mijn jouw uw zijn onze dit dat deze die wie wat welk welke hoe waar wanneer waarom
        aan achter bij door in met na naar naast om onder op over per sinds te tegen tijdens tot
        tussen uit van voor zonder en of maar want dus omdat als dan toen terwijl zodat zodra
        hoewel niet niets nooit nee ja wel nog al alleen ook heel erg meer minder zo weer opnieuw
        altijd nu hier daar er eens even toch iets alle alles elk elke ieder andere veel keer ben
        bent is was waren geweest hebben heb hebt heeft had hadden worden word wordt werd werden
        kunnen kan kun kunt kon moeten moet mogen mag zullen zal zou zouden willen wil laat doen
        doe gaan ga gaat alsjeblieft alstublieft bedankt dank graag hallo
    """,
    "Polish": """
        ja ty on ona ono my wy oni one mnie mi cię ci go mu jej ją nas nam was wam ich im się
        sobie mój moja moje twój twoja twoje jego nasz nasza nasze swój swoje ten ta to te tego
        tej tym tych tę taki taka takie kto co czego czym który która które którego której których
        jaki jaka jakie jak gdzie kiedy dlaczego czemu ile czy bez dla do ku między na nad o od po
        pod przed przez przy u w we z za ze podczas i a oraz lub albo ani ale lecz więc bo
        ponieważ że żeby aby by jeśli jeżeli gdy niż nie tak już jeszcze tylko też także również
        bardzo bardziej więcej mniej zawsze nigdy teraz potem wtedy tu tutaj tam znowu ponownie
        dalej coś nic ktoś nikt każdy każda każde wszystko wszystkie inny inne raz razy być jestem
        jesteś jest jesteśmy są był była było były będzie będą mieć mam masz ma mamy mają mogę
        możesz może możemy mogą można muszę musisz musi trzeba należy powinien powinno chcę został
        została zostało proszę dziękuję dzięki cześć
    """,
    "Turkish": """
        bir ben sen o biz siz onlar beni seni onu bizi bana sana ona bize benim senin onun bizim
        bu şu bunu şunu buna bunun bunda bundan bunlar bunları burada şurada orada kendi kim ne
        neden niye niçin nasıl nerede nereye hangi kaç mi mı mu mü misin mısın musun müsün misiniz
        mısınız için ile gibi kadar göre sonra önce beri karşı rağmen üzere hakkında içinde
        üzerinde arasında ve veya ya yada ama fakat ancak çünkü eğer ise ki de da hem yani diye
        değil hayır evet hiç asla daha en çok az sadece yalnızca bile hâlâ hala henüz artık zaten
        yine tekrar şimdi zaman böyle şöyle öyle her hep hepsi tüm bütün bazı başka aynı şey şeyi
        kez kere defa var yok olarak olan oldu olur olsun olmalı olduğunu oluyor olabilir et eder
        edin etmek edilir yap yapar yapılır gerek gerekir gerekiyor lazım lütfen teşekkürler
        teşekkür ederim tamam merhaba
    """,
    "Vietnamese": """
        tôi mình tớ bạn anh chị em chúng ta họ nó này đó kia ấy đây đấy ai gì nào sao đâu bao
        nhiêu các những mọi mỗi từng một cái của cho với về ở tại trong ngoài trên dưới từ đến tới
        bằng để vì do bởi theo giữa sau trước và hoặc hay nhưng mà nếu thì nên khi rằng là như tuy
        không chưa chẳng đừng có đã đang sẽ vừa được bị phải cần muốn thể hãy cũng vẫn còn chỉ rất
        quá lắm hơn nhất lại nữa rồi luôn đều thế vậy giờ bây lần ra vào lên đi làm nhé nha ạ à ừ
        vâng xin vui lòng giúp cảm ơn
    """,
    "Indonesian": """
        saya aku kamu anda dia ia kami kita mereka nya ini itu sini situ sana tersebut yang apa
        apakah siapa mana kapan mengapa kenapa bagaimana gimana berapa di ke dari pada kepada
        dalam untuk buat bagi dengan tanpa oleh tentang antara sejak sampai hingga sebagai seperti
        setelah sesudah sebelum selama dan atau tetapi tapi namun karena sebab jika kalau bila
        agar supaya bahwa ketika saat lalu kemudian maka jadi sehingga tidak tak nggak bukan belum
        jangan ya sudah telah sedang akan masih pernah bisa dapat boleh harus perlu mau ingin ada
        adalah ialah merupakan juga saja hanya lagi sangat lebih paling kurang selalu sekarang
        nanti begitu begini semua setiap tiap beberapa banyak lain sama para sebuah suatu sesuatu
        sekali kali pun lah dong sih tolong mohon silakan terima kasih
    """,
}

# Those that are also words of English or of code, and so are no sign of another language.
ALSO_TERMS = """
    ai al all ale ante apa ada au aux bin ca car ce ci co come comment con contra da dal dan dank
    de del dem den der des di die dir dit do dont door dos du e el em en er era erg es et eu even
    fa fait favor ga geen go ha hat hay heel hem hen ho ia il im io ja jest kali ki kun l la le
    lei les lo ma mag mal mam man mana mas men met mi mit mu n na nada nas ne ni non nos nu o om
    one op os pada para par pas pendant per plus pod pour pun qua ra sa sans se sei sem sen ser si
    sim sin sob solo son sono soy sta su sui sur ta tak tam tan te tem ten ter ti todo todos ton
    tot tra tu ty u um un uno va vale van var vas vi w want war wen wer wie wil wo word y z za ze
"""

LANGUAGES = {
    "Russian": """
        я ты он она оно мы вы они меня тебя его её нас вас их мне тебе ему ей нам вам им него неё
        них нём ней ним себя себе мой моя моё мои твой наш наша наши ваш свой свои этот эта это
        эти этого этой этом этому этим этих эту тот та то те того той том тем такой такая такое
        такие кто что чего чем чём какой какая какое какие который которая которое которые как где
        куда откуда когда почему зачем сколько без в во для до за из к ко между на над о об от
        перед по под после при про с со у через и а но или либо если чтобы потому поэтому хотя
        пока тоже также не ни нет да бы же ли ну вот ведь даже уже ещё только лишь очень более
        менее больше всегда никогда сейчас теперь тогда потом здесь тут там так снова опять дальше
        раз весь вся всё всех всего каждый каждая каждую другой другие сам ничего что-то быть есть
        был была было были будет будут могу можешь может можем можете можно нельзя нужно нужен
        нужна надо должен должна должно должны хочу давай пусть пожалуйста спасибо привет
    """,
    "Ukrainian": """
        я ти він вона воно ми ви вони мене тебе його її нас вас їх мені тобі йому їй нам вам їм
        себе мій моя моє мої твій наш ваш свій цей ця це ці цього цієї цьому цим цих цю той та те
        ті такий така таке хто що чого чим який яка яке які як де куди коли чому навіщо скільки
        без в від для до з із зі за між на над під перед після по при про у через і й але або чи
        якщо щоб бо тому хоча поки теж також не ні так б би ж же ось навіть вже ще тільки лише
        дуже більше менше завжди ніколи зараз тепер тоді потім тут там знову далі раз весь вся все
        всі усі кожен інший щось нічого бути є був була було були буде будуть можу можеш може
        можна треба потрібно повинен має хочу нехай будь ласка дякую привіт
    """,
    "Greek": """
        ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα εγώ εσύ εμείς εσείς μου σου
        μας σας με σε αυτός αυτή αυτό αυτά ποιος ποια ποιο τι πώς πού πότε γιατί που από για προς
        χωρίς μετά πριν στο στη στην στον στα στις και ή αλλά αν όταν ότι ως να θα ας δεν μην μη
        όχι ναι πολύ πιο μόνο ακόμα ήδη πάλι ξανά πάντα ποτέ τώρα εδώ εκεί έτσι κάθε όλα κάτι
        είναι ήταν έχω έχει έχουν μπορεί μπορείς πρέπει παρακαλώ ευχαριστώ
    """,
    "Arabic": """
        أنا أنت أنتم هو هي نحن هم هذا هذه ذلك تلك هؤلاء الذي التي الذين ما ماذا من متى أين كيف
        لماذا كم هل أي في إلى على عن مع عند بعد قبل بين حتى منذ خلال دون بدون حول تحت فوق لي لك له
        لها لنا به بها فيه فيها منه منها عليه عليها و أو ثم لكن بل إذا لو أن أنه أنها لأن كي عندما
        كما حيث لا لم لن ليس نعم قد لقد سوف إلا فقط أيضا جدا أكثر أقل دائما أبدا الآن هنا هناك كل
        بعض غير نفس آخر أخرى مرة شيء كان كانت يكون تكون تم يتم يمكن يمكنك يجب أريد فضلك رجاء شكرا
        مرحبا ولا وما وهو وهي وفي ومن وهذا
    """,
    "Hebrew": """
        אני אתה את הוא היא אנחנו אתם הם הן זה זאת זו אלה אותו אותה לי לך לו לה לנו שלי שלך שלו מי
        מה איך איפה מתי למה כמה איזה האם של על אל עם בלי בין עד לפני אחרי בתוך או אבל אם כי כאשר
        אשר כדי אז לא אין כן יש גם רק עוד כבר מאוד יותר פחות תמיד עכשיו כאן פה שוב כך כל משהו פעם
        היה הייתה יהיה להיות יכול אפשר צריך רוצה בבקשה תודה
    """,
    "Hindi": """
        मैं मुझे मेरा मेरी मेरे हम हमें हमारा हमारे तुम तुम्हें आप आपको आपका यह ये वह वे वो इस इसे
        इसका इसकी इसके इसको इसमें उस उसे उसका उसके इन उन अपना अपनी अपने जो जिस कौन क्या क्यों कैसे
        कब कहाँ कहां कितना किस का की के को से में पर तक ने लिए साथ बाद पहले बिना द्वारा बारे और या
        लेकिन मगर अगर यदि तो कि क्योंकि इसलिए जब तब नहीं न मत हाँ ही भी बहुत सिर्फ केवल हमेशा कभी
        अब अभी फिर दोबारा यहाँ वहाँ ऐसा एक कोई कुछ सब सभी हर बार है हैं हूँ हो था थी थे होगा होगी
        होता होती होते होना हुआ हुई रहा रही रहे गया गई गए जाता जाती जाते जाए सकता सकती सकते चाहिए
        कर करो करें करना करने करता करती करते किया कीजिए दो दें दीजिए कृपया धन्यवाद
    """,
    "Bengali": """
        আমি আমার আমাকে আমরা তুমি তোমার আপনি আপনার সে তার তারা এই এটা এটি ওই ওটা সেটা তা যে যা কে
        কি কী কেন কীভাবে কখন কোথায় কোন জন্য থেকে দিয়ে সাথে সঙ্গে মধ্যে পরে আগে এবং ও আর বা
        কিন্তু যদি তবে কারণ যখন না নয় নেই হ্যাঁ খুব শুধু আবার এখন এখানে এক একটি একটা একবার সব
        কিছু হয় হবে হচ্ছে হয়েছে আছে ছিল করা করে করো করুন করতে পারে উচিত দয়া ধন্যবাদ
    """,
    "Tamil": """
        நான் என் எனக்கு நாம் நாங்கள் நீ நீங்கள் அவர் அவர்கள் இது அது இதை அதை இந்த அந்த யார் என்ன
        ஏன் எப்படி எப்போது எங்கே எந்த உடன் பிறகு முன் வரை மற்றும் அல்லது ஆனால் என்று என இல்லை ஆம்
        மிகவும் மட்டும் மீண்டும் இப்போது இங்கே ஒரு எல்லா ஒவ்வொரு முறை உள்ளது இருக்கிறது வேண்டும்
        கூடாது முடியும் செய் செய்ய செய்யவும் தயவுசெய்து நன்றி
    """,
}
_WORDS = frozenset(folded(" ".join(LANGUAGES.values())).casefold().split())

_CHINESE = """
    我们 你们 他们 她们 它们 咱们 自己 这个 那个 这些 那些 这样 那样 这里 那里 这么 那么 哪个 哪些
    哪里 什么 为什么 怎么 怎么样 怎样 如何 多少 是否 是不是 有没有 能不能 一个 一些 一下 一点 一次
    所有 每个 其他 关于 对于 由于 为了 以及 或者 还是 但是 可是 不过 而且 并且 因为 所以 如果 虽然
    然后 的话 不是 就是 没有 不要 不能 不会 可以 可能 能够 应该 需要 必须 已经 正在 现在 刚才 还有
    非常 谢谢 你好 我 你 您 她 它 这 那 哪 吗 呢 吧 啊 呀 嘛 我們 你們 他們 這個 那個 這些 這樣
    這裡 什麼 為什麼 怎麼 一個 還是 因為 沒有 應該 已經 現在 謝謝 這 嗎
"""
# These are grammar only where they stand alone.
_CHARACTERS = """
    是 在 有 不 没 和 与 或 也 都 就 还 再 又 很 把 被 给 对 从 到 为 要 会 能 请 他 个 好 私 何
    方 時 中 上 下 前 後 今
"""
_JAPANESE = """
    これ それ あれ どれ この その あの どの ここ そこ どこ こちら そちら こう そう どう どういう
    どうして どんな なぜ なに なん いつ だれ わたし あなた こと もの ため とき ところ よう はず
    わけ ほう から まで より だけ しか など ほど くらい ぐらい について として によって にとって
    という では には とは でも ので のに けど けれど なら たら れば ながら しかし そして また まだ
    もう もっと とても ちょっと すべて すぐ です でした でしょう だった だろう である ます ました
    ません ましょう ない なかった なく なければ たい する して した しま しな しよう され させ
    すれ すべき べき できる でき いる いて いた いま いない ある あり あった なる なって なった
    なり やる やって やり みる みて おく おいて しまう しまっ られ れる れて れた ている てい って
    った ください くれ もら ほしい いけ はい いいえ いい ありがとう ござい すみません
"""
_JAPANESE_WITH_KANJI = """
    下さい お願い 必要があ 場合 一度 出来
"""
_KOREAN = """
    나 내 저 제 너 우리 저희 이 그 이것 그것 저것 이거 그거 저거 이걸 그걸 이게 그게 이건 그건
    이런 그런 이렇게 그렇게 여기 거기 누구 무엇 뭐 뭘 무슨 어느 어떤 어떻게 왜 언제 어디 얼마나 것
    거 게 수 때 등 중 후 전 번 한 한번 위해 대해 대한 통해 때문 그리고 그러나 하지만 그런데 그래서
    그럼 그러면 또는 또 및 만약 안 못 않 아니 아니요 네 예 더 덜 잘 좀 다 다시 아직 이미 항상 절대
    지금 이제 너무 매우 모든 모두 각 있 없 같 하 해 할 되 돼 될 된 주 줘 봐 보 말 마 제발 감사
    고마워
"""
_KOREAN_ENDINGS = """
    은 는 을 를 에 에서 에게 에는 에서는 으로 부터 까지 보다 처럼 입니다 입니까 인가요 이에요 예요
    습니다 습니까 어요 아요 나요 까요 세요 십시오 합니다 합니까 했습니다 한다 하다 하는 하고 하면
    하지 하기 하여 하게 하세요 하나요 할까요 해 해요 해서 해야 했어 했어요 해줘 해줘요 해봐
    해주세요 해보세요 주세요 됩니다 된다 되는 되면 되지 되나요 돼요
"""
_THAI = """
    ฉัน ผม พวกเรา พวกเขา นี้ นั้น นี่ นั่น อะไร ทำไม อย่างไร ยังไง ที่ไหน เมื่อไร ที่ ซึ่ง ของ จาก
    ด้วย สำหรับ เกี่ยวกับ และ หรือ ถ้า เพราะ เมื่อ เพื่อ ว่า ไม่ ได้ ให้ เป็น คือ อยู่ แล้ว กำลัง
    ต้อง ควร สามารถ จะ ก็ อีก ครั้ง ทุก ไหม ครับ ค่ะ หน่อย กรุณา ช่วย ขอบคุณ
"""

_HIRAGANA = "[ぁ-ゖ]"
_JAPANESE_PARTICLES = "はがをにへとでのもやかねよてただしすっ"
_SHORTEST_IN_HIRAGANA = 3  # what is shorter is an ending or a particle
_CHINESE_PARTICLES = "(?<!目)的|(?<![完終终])了(?!解)"
_AFTER_TWO_SYLLABLES = "이가의로와과도만"  # particles, with which short nouns also end


def unless_grammar(word: str) -> str:
    if folded(word).casefold().strip(". ") in _WORDS:
        return " "
    return word


def without_grammar(line: str) -> str:
    if re.search(_HIRAGANA, line):
        line = re.sub(_any_of(_JAPANESE_WITH_KANJI), " ", line)
        line = re.sub(f"{_HIRAGANA}+", _words_in_hiragana, line)
    elif _has_any(line, "\u4e00", "\u9fff"):
        line = re.sub(f"{_any_of(_CHINESE)}|{_CHINESE_PARTICLES}", " ", line)
    if _has_any(line, "\u0e00", "\u0e7f"):
        line = re.sub(_any_of(_THAI), " ", line)
    if _has_any(line, "\uac00", "\ud7a3"):
        line = re.sub(r"\w+", lambda word: _korean_stem(word[0]), line)
    return re.sub(rf"(?<!\w)(?:{_any_of(_CHARACTERS)})(?!\w)", " ", line)


def _words_in_hiragana(run: re.Match[str]) -> str:
    """Return the words in a run of hiragana.

    Most hiragana is grammar. A long stretch that is none of the known forms is a word.
    """
    first, *rest = re.split(_any_of(_JAPANESE), run[0])
    if run.string[: run.start()][-1:].isalnum():  # it starts with that word's ending or particle
        first = first[1:]
    words = []
    for piece in (first, *rest):
        word = piece.rstrip(_JAPANESE_PARTICLES).lstrip("をはがのにで")
        if len(word) >= _SHORTEST_IN_HIRAGANA:
            words.append(word)
    return " ".join(["", *words, ""])


def _korean_stem(word: str) -> str:
    stem = re.sub(f"(?:{_any_of(_KOREAN_ENDINGS)})$", "", word)
    if stem == word and len(word) > 2 and word[-1] in _AFTER_TWO_SYLLABLES:
        stem = word[:-1]
    return "" if {word, stem}.intersection(_KOREAN.split()) else stem


def _has_any(line: str, first: str, last: str) -> bool:
    return any(first <= character <= last for character in line)


@cache
def _any_of(words: str) -> str:
    """Return a pattern for any of the words, which prefers the longest."""
    return "|".join(sorted(words.split(), key=len, reverse=True))
