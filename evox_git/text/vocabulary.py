"""Word lists: how frequent a word is in developers' writing, and which words are synonyms.

Frequencies cannot be taken from a pool: in a pool of three genes, "file" is as rare as "pickle".
Each word represents all words with the same stem. A word that is in no list is treated as rare.
"""

# Words that carry no information about the subject.
STOP_WORDS = """
a about above after again against all almost along already also although always am among
an and another any anybody anyone anything anyway are aren around as at away be because been before
being below between both but by came can cannot come could couldn d did didn do does doesn doing don
done down during each either else enough etc even ever every everyone everything few for from
further get give given go goes going gone got had has hasn have haven he hello her here hey hi him
his hmm how however i if in instead into is isn it its itself just least less let like ll lot m made
make many may maybe me might mine more most much must my need neither never no nor not nothing now
of off often oh ok okay on once one only onto or other otherwise our out over own per perhaps please
put quite rather re really right s same say several shall she should shouldn since so some somebody
someone something sometimes still such sure t take than thank that the their them themselves then
there these they thing this those though three through thus till to together too two under unless
until up upon us use usually ve very via want was wasn way we well were what whatever when whenever
where whether which while who whole whose why will with within without won would wouldn yes yet you
your""".split()

# Words that occur in requests and messages on any subject.
COMMON_WORDS = """
able actual add allow answer app appear application apply ask back bad base begin best
better big bit break bring broken bug build call case cause change check clean clear code command
complete contain continue correct could create current data day default describe detail different
direct easy edit end error example exception exist expect explain fail failure fatal feature file
final find fine finish first fix follow found full function general generate good great handle
happen help hold implement include information input inside invalid issue item job keep kind know
large last late later leave left line list little load long look main mean message method miss move
name new next note number old open option order output page part pass people person place point
possible print problem process program project proper provide quick read ready real reason remove
report request require result return run save script second see seem send set show side simple
single small start state stay step stop support system task team tell test text think time today
tool top try turn type unable update user valid value version warning week work write wrong
year""".split()

# General programming and business words, which narrow the subject slightly.
GENERAL_WORDS = """
accept access account action address admin agent algorithm amount api argument array
assert assign attempt attribute auth author automatic available avoid backend bar behavior behaviour
block body book bottom box branch browser business button byte calculate card care character chart
child choose class cli click client close codebase collect colleague color column comment commit
common company compare compile component compute condition config configuration configure connect
connection consider console constant content context control convert copy core cost count cover
custom customer dashboard database date debug decide declare define definition delete depend
dependency deploy design detect determine develop directory disable display doc document
documentation download draft drop early effect element email empty enable endpoint ensure entry
environment event exact execute exit export expression extra extract fast fetch field figure fill
filter flag flow folder force form format free frontend global group grow half hand hard head helper
hide high hint history home host hour id identical ignore image implementation import improve index
info initial insert install instance interface internal key label language latest layout length
level library limit link local location log logic login loop low machine manual map mark match
maximum member menu minute mode model modify module month multiple near night non none normal null
object occur operation original package parameter parent parse path pattern payment pick plain plan
position post prepare present previous price produce product property public publish pull push query
question raise range reach receive recent record refactor refer reference refuse reject release
remain remote rename render replace reply repo repository resolve resource response rest retry
review root route row rule runtime safe sample schema screen search section select separate server
service session setting setup share ship short sign silent site size skip slow sort source special
specific specify split stack standard statement status store string structure style success summary
supply switch sync syntax table tag target template term title token total touch track true false
undefined unexpected unit unknown upload url usage util variable view visible wait web website word
worker wrap zero""".split()

# One group a line. The first word is the canonical form.
SYNONYMS = """directory folder dir
remove delete erase
database db
repository repo
configuration config
dependency dep
environment env
variable var
argument arg
parameter param
upgrade bump modernize modernise
parallel concurrent concurrency simultaneous
async asynchronous coroutine
venv virtualenv
postgres postgresql psql
sqlite sqlite3
kubernetes k8s
javascript js
typescript ts
python py python3
node nodejs
yaml yml
shell bash sh
tar tarball tgz
gzip gz
mac macos osx macbook
library lib
certificate cert
tls ssl
duplicate repeated
old legacy outdated
large huge big
regex regexp
timezone tz
gbk gb18030 gb2312 cp936
compile compiler compilation"""

# Expansions of names that would become a letter or a stop word: in a gene's `tool`, and in prose.
TOOL_EXPANSIONS = {
    "c": "clang",
    "c++": "cpp",
    "go": "golang",
    "make": "makefile",
    "node": "node js",
}
SHORT_NAME_EXPANSIONS = {
    **dict.fromkeys(("c", ".c"), "clang"),
    **dict.fromkeys(("c++", "g++"), "cpp"),
    **dict.fromkeys(("go", ".go"), "golang"),
    "c#": "csharp",
    **{word: f"{word}_" for word in ("no", "on", "in", "off")},  # in capitals: YAML, SQL
    "package.json": "package",  # not about JSON
    ".h": "header",
    ".so": "shared library",
}

# A gene about one member of a category seldom applies to a query about another member.
ECOSYSTEMS = {
    "language": {
        "python": "python pip pytest pypi django flask fastapi pandas numpy conda mypy pyproject",
        "javascript": "javascript typescript npm npx yarn pnpm tsc tsconfig jest vitest webpack"
        " vite eslint react vue nodejs mjs cjs jsx tsx node_modules deno",
        "rust": "rust cargo rustc rustup rs tokio serde clippy",
        "go": "golang goroutine gopath gofmt",
        "java": "java javac jvm jdk maven mvn gradle kotlin junit scala",
        "c": "clang gcc cpp cmake",
        "ruby": "ruby rb gemfile rspec rubygems",
        "php": "php laravel symfony",
        "perl": "perl cpan",
        "dotnet": "dotnet csharp nuget csproj",
        "swift": "swift swiftui xcode",
    },
    "database": {
        "postgres": "postgres psycopg psycopg2 pg_dump",
        "mysql": "mysql mariadb",
        "sqlite": "sqlite",
        "mongodb": "mongodb mongo mongoose",
    },
}

# Common tools and formats. They identify the domain of a query, but not its problem.
TOOL_NAMES = """
git github shell node docker kubernetes linux sql json yaml csv html css http makefile
aws python pip pytest javascript typescript npm react rust cargo golang java clang gcc cpp ruby php
perl postgres mysql sqlite txt windows mac zip""".split()

# A request that starts with one of these asks for text, so it cannot cause an error.
QUESTION_WORDS = """
explain what which describe summarize summarise translate review list show draw draft""".split()

# Words of a text that reports a problem, as opposed to one that requests a feature.
PROBLEM_WORDS = """
t not no cannot unable fail failure error broken break bug crash die panic throw hang freeze stuck
stop reject refuse deny denied missing lack problem trouble wrong complain gone""".split()

# A text that starts with one of these requests a change, even if it also mentions a problem.
REQUEST_WORDS = """
add write create make implement convert replace rename move remove change give let show set use
put take upgrade handle please could""".split()

# Words of the operating system's error messages, which are the same for every operation.
SYSTEM_ERROR_WORDS = """
error errno permission denied no such file or directory not found operation
permitted invalid argument""".split()

# A gene with one of these describes a problem that occurs only with large inputs.
LIMIT_WORDS = "limit exceed overflow large many long memory maximum cap".split()

# One group a line: words that are not synonyms but are associated with the same kind of problem.
TOPICS = """parallel thread worker race lock deadlock mutex goroutine multiprocessing core busy
async await promise callback
large million thousand limit overflow exceed exhaust mb gb bulk batch
memory heap oom leak ram
ci github gitlab jenkins workflow runner pipeline
docker container dockerfile compose podman
kubernetes kubectl pod helm cluster
unicode utf ascii encoding charset emoji accent chinese japanese korean garbled locale multibyte
encoding decode codec cp1252 latin1 mojibake
date datetime timestamp timezone utc iso month calendar
upgrade old latest newer deprecated migrate downgrade port
offline internet airgapped firewall proxy network
tls certificate https ca x509 pem
interactive cron unattended prompt tty terminal headless nightly
permission root sudo chmod owner ownership privilege grant superuser denied
password credential token secret login authentication
float decimal precision round money price currency
windows crlf powershell notepad
crlf newline eol dos2unix
throttle quota ratelimit 429
arm arm64 amd64 x86 silicon architecture platform
tar zip gzip archive compress unzip unpack
duplicate unique conflict collide upsert
cache stale incremental rebuild
reproducible deterministic identical checksum
backup snapshot restore
migration alter schema column
serialize stringify marshal dump encode
mock stub patch fake spy
port bind listen socket
timeout hang stall freeze
move rename relocate
publish pypi wheel distribute ship bundle
quote escape slash delimiter separator
null nullable nil none undefined
loop iterate foreach
tag history log commit
pipe tee pipeline stdout redirect"""
