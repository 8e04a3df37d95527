"""The closed word classes of languages in Latin letters.

Each list has articles, pronouns, question words, prepositions, conjunctions, particles,
quantifiers, auxiliary and modal verbs, and words of courtesy, in that order.
"""

LANGUAGES = {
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
