"""Short abstracts with keywords, for each shipped model. All are model-written and model-labelled."""

from indexer.text.document import Document

# Title, body, labels.
_ENGLISH = [
    ("Query expansion with word embeddings for patent retrieval", "Patent examiners write long queries, yet relevant documents often use other terms. We propose a query expansion method that draws related terms from word embeddings trained on claims. Experiments on two test collections show that the approach improves recall over pseudo relevance feedback, a strong baseline in information retrieval.", "query expansion; word embeddings; patent retrieval; information retrieval; pseudo relevance feedback"),
    ("Saving energy in wireless sensor networks by adaptive clustering", "Battery life limits most deployments. This paper presents a routing protocol in which nodes elect cluster heads by their remaining charge. Simulation results indicate better energy efficiency and a longer network lifetime than fixed clustering gives, at a small cost in delay.", "wireless sensor networks; clustering; energy efficiency; routing protocol; network lifetime"),
    ("How do older adults learn to use voice assistants?", "We report interviews with twenty older adults who lived with a smart speaker for three months. Participants valued reminders but worried about privacy. We discuss implications for the accessibility of voice assistants and offer five guidelines for designers.", "older adults; voice assistants; smart speaker; privacy; accessibility"),
    ("Finding memory leaks with symbolic execution", "Static analysis reports many false alarms on large programs. Our tool checks each warning by symbolic execution along the suspect path, and uses constraint solving to build a test input. It confirmed 61 memory leaks in eight open source projects, of which developers have fixed 40.", "symbolic execution; memory leaks; static analysis; constraint solving; software testing"),
    ("Cold-start recommendation from a few ratings", "Recommender systems know little about new users. We extend matrix factorization with a prior learned from similar accounts, and choose which items to ask about by active learning. On three public data sets the resulting model beats standard collaborative filtering after only five answers.", "recommender systems; cold-start; matrix factorization; collaborative filtering; active learning"),
    ("Haptic feedback for climbing in virtual reality", "A head-mounted display cannot convey the weight of a body on a hold. We built a wearable device that pulls on the wrist as the player moves. In a user study with 24 people, haptic feedback raised presence and did not worsen motion sickness in virtual reality.", "virtual reality; haptic feedback; presence; wearable device; climbing"),
    ("Differential privacy for federated learning on phones", "In federated learning, updates can leak what a client has stored. We add calibrated noise before secure aggregation and prove a bound under differential privacy. The trained neural networks lose less than two points of accuracy, and the extra communication is modest.", "federated learning; differential privacy; secure aggregation; neural networks"),
    ("Diet at a Bronze Age village, from stable isotopes", "Bone collagen from 48 burials in northern Italy was analysed for carbon and nitrogen. The stable isotopes suggest that millet became a staple late in the Bronze Age. Radiocarbon dating places this change in diet within about two generations.", "stable isotopes; Bronze Age; diet; millet; radiocarbon dating; Italy"),
    ("Scheduling containers across data centers", "Providers of cloud computing must keep latency low while machines stay busy. We treat scheduling as a sequential decision problem and solve it with reinforcement learning. A replay of production traces shows improved load balancing and fewer missed deadlines than the usual heuristics.", "cloud computing; scheduling; reinforcement learning; load balancing; containers; data centers"),
    ("Detecting rumors on Twitter with graph neural networks", "False stories spread through social media along different paths from true ones. We model each cascade of replies with graph neural networks and combine it with the text of the first post. The method improves early rumor detection and helps moderators to limit misinformation.", "rumor detection; social media; graph neural networks; Twitter; misinformation"),
    ("A cache design that resists side-channel attacks", "Shared caches let one process observe another. We describe a processor cache that changes its address mapping at random intervals, and evaluate a prototype on an FPGA. It defeats known side-channel attacks with three percent overhead, a fair price for hardware security.", "side-channel attacks; cache; hardware security; FPGA"),
    ("Pair programming in a first course", "Many students leave computer science after introductory programming. Over four semesters we assigned half of the sections to pair programming. Those students reported higher self-efficacy, and retention rose most among women. We draw lessons for computer science education at large universities.", "pair programming; computer science education; introductory programming; self-efficacy; retention"),
    ("Sea ice loss seen by remote sensing", "Forty years of satellite observations show that the Arctic is losing old ice fastest. We merge two remote sensing records to estimate thickness, and compare the trend with climate models. Most models underestimate how strongly sea ice responds to climate change.", "sea ice; remote sensing; Arctic; climate change; climate models"),
    ("Faster approximation algorithms for facility location", "We give a simple local search for the metric facility location problem and analyse it through linear programming. It matches the best known ratio while running in nearly linear time. The same idea yields approximation algorithms for two related clustering problems.", "approximation algorithms; facility location; local search; linear programming; clustering"),
]  # fmt: skip
_JAPANESE = [
    ("深層学習を用いた医用画像の診断支援", "本研究では、少数の症例から病変を検出する診断支援システムを開発した。深層学習に転移学習を組み合わせ、医用画像に対する精度を評価した。その結果、肺がんの見落としを従来法より減らせることを確認した。", "深層学習; 医用画像; 診断支援; 転移学習; 肺がん"),
    ("腸内細菌が糖尿病の発症に及ぼす影響", "肥満マウスの腸内細菌を解析し、短鎖脂肪酸の産生が低下していることを見いだした。短鎖脂肪酸を投与すると炎症が抑えられ、インスリン抵抗性が改善した。糖尿病の新しい予防法につながる成果である。", "腸内細菌; 糖尿病; 短鎖脂肪酸; インスリン抵抗性; 肥満"),
    ("ペロブスカイト太陽電池の耐久性向上", "ペロブスカイトの薄膜は湿気によって劣化しやすい。そこで界面に有機分子の層を導入し、結晶成長を制御した。作製した太陽電池は千時間後も変換効率の九割を保った。", "ペロブスカイト; 太陽電池; 薄膜; 結晶成長; 界面"),
    ("地域在住高齢者の社会参加と認知症予防", "三つの自治体で高齢者を五年間追跡するコホート研究を行った。社会参加の多い群では認知症の発症が少なく、フレイルの進行も遅かった。得られた知見をもとに介護予防の指針を作成した。", "高齢者; 社会参加; 認知症; 介護予防; フレイル; コホート研究"),
    ("津波からの避難行動のシミュレーション", "沿岸の町を対象に、地震の直後に住民がとる避難行動を調査した。調査結果を取り入れたシミュレーションにより、津波の到達前に渋滞が生じる地点を特定した。成果は地域の防災計画に活用された。", "津波; 避難行動; シミュレーション; 防災; 地震"),
    ("小学校の英語教育における動機づけ", "小学校で英語を学ぶ児童の動機づけがどのように変化するかを質問紙で検討した。協同学習を取り入れた学級では意欲が維持された。この結果を踏まえ、英語教育のための教員研修の教材を開発した。", "英語教育; 動機づけ; 小学校; 協同学習; 教員研修"),
    ("オートファジーによるミトコンドリアの品質管理", "傷んだミトコンドリアはオートファジーによって分解される。我々はゲノム編集を用いて、この過程に必要な新しい因子を同定した。この因子を欠く神経細胞では酸化ストレスが増加し、パーキンソン病との関連が示唆された。", "オートファジー; ミトコンドリア; パーキンソン病; 酸化ストレス; ゲノム編集"),
    ("重力波で探る中性子星の内部", "連星の合体で放出される重力波には、中性子星の状態方程式の情報が含まれる。本課題では数値相対論の計算を多数行い、波形の特徴を整理した。さらにブラックホールが形成される条件を明らかにした。", "重力波; 中性子星; 状態方程式; 数値相対論; ブラックホール"),
    ("気候変動がイネの収量に与える影響", "気候変動に伴う高温障害はイネの品質を低下させる。各地の圃場で品種を比較し、光合成と収量の関係を調べた。高温に強い系統を選抜し、今後の育種に利用できる遺伝子を絞り込んだ。", "気候変動; イネ; 高温障害; 光合成; 育種; 収量"),
    ("近世の古文書にみる村落と飢饉", "東北地方に残る古文書を収集し、近世の村落が飢饉にどう対応したかを考察した。史料の目録を作成してデジタルアーカイブとして公開し、地域史の研究基盤を整えた。", "近世; 古文書; 飢饉; 村落; デジタルアーカイブ; 地域史"),
]  # fmt: skip
_OTHER_LANGUAGES = [
    ("Wärmepumpen im Altbau", "Viele Eigentümer zweifeln, ob Wärmepumpen auch ohne neue Dämmung genügen. Wir haben den Stromverbrauch in vierzig Häusern gemessen. Im Altbau hängt der Stromverbrauch vor allem von der Vorlauftemperatur ab, und Wärmepumpen arbeiten bei niedriger Vorlauftemperatur sparsam.", "Wärmepumpen; Altbau; Stromverbrauch; Vorlauftemperatur"),
    ("Wildbienen in der Stadt", "Auf begrünten Dächern leben mehr Wildbienen als erwartet. Wir zählten drei Sommer lang die Arten und fanden, dass die Artenvielfalt mit dem Angebot an Nistplätzen steigt. Für die Artenvielfalt und die Bestäubung sind kleine Gärten ebenso wichtig.", "Wildbienen; Stadt; Artenvielfalt; Bestäubung"),
    ("Künstliche Intelligenz in der Verwaltung", "Behörden prüfen Anträge zunehmend automatisch. Der Beitrag fragt, wie künstliche Intelligenz mit dem Datenschutz vereinbar ist. Gespräche mit Beschäftigten zeigen, dass der Verwaltung klare Regeln für Datenschutz und Transparenz fehlen.", "künstliche Intelligenz; Verwaltung; Datenschutz; Transparenz"),
    ("La pollution de l'air et l'asthme chez l'enfant", "Nous avons suivi six cents élèves pendant deux ans. Les crises d'asthme sont plus fréquentes quand les particules fines augmentent. Le trafic routier explique la moitié des particules fines mesurées, et réduire le trafic routier limiterait la pollution de l'air près des écoles.", "pollution de l'air; asthme; particules fines; trafic routier"),
    ("Agriculture biologique et fertilité des sols", "Cette étude compare trente fermes voisines. En agriculture biologique, la matière organique est plus abondante et les vers de terre sont plus nombreux. La rotation des cultures améliore la matière organique et la fertilité des sols dans tous les cas.", "agriculture biologique; fertilité des sols; matière organique; rotation des cultures"),
    ("Traduction automatique des langues régionales", "Les textes disponibles en breton sont rares. Nous construisons un corpus parallèle à partir de journaux, puis nous entraînons un système de traduction automatique. Ce corpus parallèle suffit pour obtenir des résultats utiles en breton et dans deux autres langues régionales.", "traduction automatique; langues régionales; corpus parallèle; breton"),
    ("El cambio climático y el cultivo del olivo", "Analizamos treinta años de cosechas en Andalucía. La sequía reduce la producción del olivo más que el calor, y el riego por goteo compensa parte de la pérdida. Con el cambio climático, la sequía será más frecuente y el riego por goteo más necesario.", "cambio climático; olivo; sequía; riego por goteo"),
    ("Redes sociales y salud mental en adolescentes", "Encuestamos a dos mil estudiantes de secundaria. El uso nocturno de las redes sociales se asocia con más ansiedad y peor sueño. Los adolescentes con apoyo familiar muestran menos ansiedad y mejor salud mental.", "redes sociales; salud mental; adolescentes; ansiedad"),
    ("Transporte público y desigualdad urbana", "Los barrios pobres quedan lejos del empleo. Medimos la accesibilidad que ofrece el transporte público en cinco ciudades. Las nuevas líneas de metro mejoran la accesibilidad, pero la desigualdad urbana persiste cuando suben los alquileres.", "transporte público; desigualdad urbana; accesibilidad; metro"),
]  # fmt: skip


def _documents(rows):
    records = [{"title": title, "body": body, "labels": labels.split("; ")} for title, body, labels in rows]  # fmt: skip
    return [
        Document.from_record(str(number), record, ("title", "body"), "labels")
        for number, record in enumerate(records)
    ]


SAMPLES = {
    "en": _documents(_ENGLISH),
    "ja": _documents(_JAPANESE),
    "neutral": _documents(_OTHER_LANGUAGES),
}
