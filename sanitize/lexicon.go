package sanitize

import "strings"

// systemWords are, with knownWords, what databases, RPC libraries and developer tools write their own
// messages and symbols in. Words of a business, like invoice or ledger, stay out: those make up names.
var systemWords = words(`about above accept access account acknowledge acquire across activate active activity actual adapt add address admin
	admission advice advisory affinity against age aggregate ahead alert algorithm alias alive alloc allocate allow alone along alt alter
	alternative always amend among analyze annotation answer anyway app append apply approve archive area arg around assert assign associate async atomic attach attempt
	attribute auth authenticate author authority authorize available await away back backend background backup balancer bare basic begin behind below between big
	binary bind bisect blob block boot bound boundary box branch break bridge btree bucket buffer bug build built builtin bulk bundle bus bypass byte
	callback candidate capacity capture cascade case cast catalog catch cause cert certificate chain challenge change channel check checkout checkpoint checksum cherry child
	chunk cipher circuit claim class clean cleanup clear cli clock clone close cloud cluster codec collate collation collect column combine come command comment commit common
	compact compare compat compatible compile complete component compose composite compress compute concurrent condition configure confirm conn consistent console constant constraint
	consume consumer contact contain container continue controller conversion convert copy core cost counter cpu credential cron crypto ctx current cursor custom cycle
	daemon database db dead debug declare decode decrypt deep defer define delay delta deny depend dependency deploy deps depth derive desc describe description descriptor
	destination destroy detach detect determine dev device dial dialect diff differ digest dir direct directory dirty discard disconnect discovery disk dispatch display dispose dist distinct
	division doc document domain done download downstream drain driver drop dry dump duration dynamic each early edit element else emit enable encode encrypt endpoint engine enough ensure enter
	entity entry env environment eof ephemeral epoch equal escape establish eval even event evict exact exceed except exclude exclusion exclusive exec execute executor exit expand expect expire expiry explain explicit export
	expression extend extension external extra extract factory fall fallback fd feature fetch few fill final find finish first fit fix flag flight flow flush follow force fork form fragment frame fresh front fs fsck fsync
	full func future garbage gateway gc general generic give go goaway good grace grant graph handle handler handshake happen hard hash health healthy heap heartbeat held help hide high hint history hit hold hook hostname hot how
	identifier identify identity idle ignore immediate immutable impl implement implicit import include increase increment info inherit init initial initialize inline inner insecure inside inspect install instance instead integrity intent
	interactive interceptor interface intermediate interrupt invocation invoke isolation issue issuer item iterator job join journal jwt keepalive kernel keyword kill kind know label lack lag language large last late latency latter layer lazy lb
	leader leak lease least leave left legacy less lib library life lifecycle lifetime like link listen literal little live liveness load local locale locate location lock log logic logical login long look lookup loop lose low lower
	machine major make manage manager mandatory manifest manual many map mark marshal mask match materialize maximum mean mechanism mem member memory merge meta metric migrate migration minimum minor mirror mode modify monitor mount move ms much multiple mutation mutex
	namespace native near need negative negotiate nest network never new next node normal note nothing notice notify nullable num numerical obtain occur offline often oid old once one online oom op open operand operate operation operator optimistic orphan os
	otherwise outer outside over overlap overlay override overwrite owner ownership pack package packet page pair parallel param parent parse partial partition pass passphrase past pattern pause payload peer perform perhaps period permanent permit persist persistent
	phase physical pick pid ping pipeline pkg place plan platform plugin pod point pointer poll pooler port portal position positive possible preempt prefer preface prefix prepare present preserve pressure prevent previous primary principal print prior priority private privilege
	probe problem procedure proceed process produce profile program progress project promise property proto protobuf protocol protect provide provider provision prune pub publication publish pull push qualify queue quick quit quorum quote race raise random range rather raw reach
	readiness ready rebase rebuild receive recent reconnect record recover recovery recursion recursive recv redirect reduce ref reflect reflog refresh refspec refuse regex region register registry regular reject relate relation relationship relative release reload remain remote remove rename
	renew repair repeat replace replay replica replicate replication reply repo report repository represent require requirement reserve resolution resolve resolver resource respond restart restore restrict resume return reuse reverse revert review revision revoke rewrite right robin rollback roll rollout root route routine rule run runtime
	safe sandbox save savepoint scale scalar scan schedule scheme scope script search secondary secret section secure security see seek seem segment selector semaphore send sent sentinel separate sequence serial serializable serialize serve setting setup several shadow shake shallow shape shard share shell
	short show shut sign signal signature simple single site skip slave sleep slice slot small snapshot sock soft sort source space span spawn spec special specific specify speed split stable stack stage standard standby start startup stash stat state statement static statistics step stmt storage store struct structure stub
	subchannel subject submodule subnet subquery subscribe subscription succeed successful suffix suitable summary super superuser supply support sure swap switch symbol symbolic sync syntax sys syscall table tablespace tag tail taint take target task temp template term terminal terminate test than thread three threshold throw through ticket
	tip toast topic topology total trace track traffic trail trailer transfer transform transition translate transport tree trigger trust try ttl tty tunnel turn twice two tx txn under union unique unit unless unmarshal upgrade upload upon upper upsert upstream usage userland util vacuum valid validate variable variant vector verbose verify view violate virtual visible volume
	wait wake wal want way weak web webhook well went what wheel whether whose wire word work worker workflow workspace worktree wrap writable written wrote xact xid yes
	cancel proper username filename datatype pseudo sparse ish rev existent sensitive dimensional critical wraparound strategy hex mail msg man middle face
	equality alone unchanged hypothetical speculative padded cone smtp imap ftp ocsp jit gnu pc software sibling recipient tuple oldest lsn multixact
	dependent flood hub keyboard purge uncertainty prohibit anti forgery cant mitigate cuda malloc src didn estimate exchange decline guardrail
	intervene idempotent mcp mid decommission whitespace taken credit known
	acl alpn ares arity bgsave ca cgroup cidr cni csi ddl dml dsn ff gid gin gist gpg gss gssapi keyex mic publickey gyp hba html icu ipv jdbc kube kubelet lfs lru lua nat oci odbc openssl orm pem pkix posix rdb rsa rst rw sasl sni sql sslv tlsv uid xml yaml`)

// isPlainWord reports whether a lower-case word is one that errors are written in, or a form of one.
func isPlainWord(word string) bool {
	if len(word) < 3 || plainWords.has(word) {
		return true
	}
	for _, prefix := range [...]string{"un", "re", "non", "pre", "sub", "de", "in", "mis", "auto"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && len(rest) > 2 && plainWords.has(rest) {
			return true
		}
	}
	return false
}

var inflections = [...]struct{ ending, stem string }{
	{"s", ""}, {"es", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ied", "y"}, {"ing", ""}, {"ing", "e"}, {"er", ""}, {"er", "e"},
	{"ly", ""}, {"ion", ""}, {"ion", "e"}, {"ation", ""}, {"ation", "e"}, {"ication", "y"}, {"able", ""}, {"able", "e"}, {"ment", ""}, {"al", ""},
	{"ency", "ent"}, {"ity", ""}, {"ness", ""}, {"or", ""}, {"or", "e"},
}

// plainWords holds every stem with its regular forms, so that judging a word is one look-up.
var plainWords = func() wordSet {
	all := map[string]bool{}
	for _, set := range []wordSet{knownWords, systemWords, settingWords, programs, libraries} {
		for word := range set.all() {
			all[word] = true
			for _, form := range inflections {
				if stem, ok := strings.CutSuffix(word, form.stem); ok && len(word) > 2 {
					all[stem+form.ending] = true
				}
			}
			doubled := word + word[len(word)-1:]
			all[doubled+"ed"], all[doubled+"ing"] = true, true
		}
	}
	return wordSet{newWordTable(all)}
}()

// libraries start the qualified names of code that is the same in everyone's errors.
var libraries = words(`java javax jakarta sun jdk scala kotlin system microsoft google googleapis amazonaws awssdk azure apache eclipse springframework hibernate
	postgresql postgres mysql mariadb sqlite zaxxer hikari mchange jooq flywaydb liquibase mybatis ibatis r2dbc vertx netty reactor okhttp okhttp3 fasterxml
	grpc connectrpc redis redisson lettuce jedis stackexchange ioredis npgsql psycopg psycopg2 asyncpg pymysql mysqldb pyodbc sqlite3 sqlalchemy django
	prisma sequelize typeorm knex activerecord pgx pgconn pgbouncer cockroach cockroachdb urllib urllib3 httpx httpcore aiohttp asyncio undici axios
	github gitlab kubernetes k8s containerd buildkit setuptools statuscode`)

// hasCoinedWord reports whether a name holds a word that errors are not written in.
func hasCoinedWord(name string) bool {
	for word := range subwords(name) {
		if !isPlainWord(word) {
			return true
		}
	}
	return false
}
