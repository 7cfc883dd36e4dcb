package sanitize

import (
	"encoding/base64"
	"strings"
	"testing"
)

func testJWT() string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"7"}`)) + "." + noise(base62, 43)
}

// vendorKeys are built from each vendor's published format, not from the table under test.
func vendorKeys() map[string]string {
	return map[string]string{
		"recourse":        "rcs_" + noise(base62+"-_", 43),
		"webhook signing": "whsec_" + noise(base62, 32),
		"openai":          "sk-" + noise(base62, 48),
		"openai project":  "sk-proj-" + noise(base62+"-_", 156),
		"anthropic":       "sk-ant-api03-" + noise(base62+"-_", 93) + "AA",
		"openrouter":      "sk-or-v1-" + noise(hexBytes, 64),
		"groq":            "gsk_" + noise(base62, 52),
		"hugging face":    "hf_" + noise(lowerBytes+upperBytes, 34),
		"replicate":       "r8_" + noise(base62, 37),
		"aws":             "AKIA" + noise(upperBytes+"234567", 16),
		"google":          "AIza" + noise(base62+"-_", 35),
		"google oauth":    "ya29." + noise(base62+"-_", 120),
		"azure":           noise(base62, 52) + "JQQJ99" + noise(base62, 26),
		"entra":           "x7p8Q~" + noise(base62+"~.", 33) + "a",
		"github":          "ghp_" + noise(base62, 36),
		"github fine":     "github_pat_" + noise(base62, 22) + "_" + noise(base62, 59),
		"gitlab":          "glpat-" + noise(base62, 20),
		"npm":             "npm_" + noise(base62, 36),
		"stripe":          "sk_" + "live_" + noise(base62, 24),
		"shopify":         "shpat_" + noise(hexBytes, 32),
		"slack":           "xox" + "b-" + noise(digitBytes, 12) + "-" + noise(base62, 24),
		"sendgrid":        "SG." + noise(base62, 22) + "." + noise(base62, 43),
		"twilio":          "SK" + noise(hexBytes, 32),
		"mailchimp":       noise(hexBytes, 32) + "-us14",
		"telegram":        "7" + noise(digitBytes, 9) + ":AA" + noise(base62, 33),
		"discord":         "MT" + noise(base62, 24) + "." + noise(base62, 6) + "." + noise(base62, 38),
		"salesforce":      "00D" + noise(base62, 12) + "!" + noise(base62, 90),
		"vault":           "hvs." + noise(base62, 90),
		"jwt":             testJWT(),
	}
}

func TestVendorKeysAreRemovedWhole(t *testing.T) {
	for vendor, key := range vendorKeys() {
		got := Text("refused " + key + ", sorry")
		if len(got.Findings) != 1 || got.Findings[0].Kind != Secret || got.Text != "refused ["+got.Findings[0].Type+"], sorry" {
			t.Errorf("%s: got %+v", vendor, got)
		}
	}
}

func TestSecretsAreKnownByTheirContext(t *testing.T) {
	token, word := noise(base62, 32), "otter"+"42!x"
	basic := base64.StdEncoding.EncodeToString([]byte("app:" + word))
	pem := "-----BEGIN " + "RSA PRIVATE KEY-----\n" + noise(base62, 64) + "\n" + noise(base62, 63)
	checkRewrites(t, Secret, []rewrite{
		{"Authorization: Bearer " + token, "Authorization: Bearer [TOKEN]"},
		{"headers.authorization: token " + token, "headers.authorization: token [TOKEN]"},
		{"sent Basic " + basic + " twice", "sent Basic [TOKEN] twice"},
		{`{"x-api-key": "` + token + `", "code": 401}`, `{"x-api-key": "[API_KEY]", "code": 401}`},
		{"{'client_secret': '" + token + "'}", "{'client_secret': '[API_KEY]'}"},
		{"AWS_SECRET_ACCESS_KEY=" + noise(base62+"/+", 40), "AWS_SECRET_ACCESS_KEY=[API_KEY]"},
		{"Incorrect API key provided: " + token + ". Check it.", "Incorrect API key provided: [API_KEY]. Check it."},
		{"<SessionToken>" + token + "</SessionToken>", "<SessionToken>[TOKEN]</SessionToken>"},
		{"password=" + word + " sslmode=require", "password=[PASSWORD] sslmode=require"},
		{"password=letmein", "password=[PASSWORD]"},
		{"config.password: letmein\ncode: 7", "config.password: [PASSWORD]\ncode: 7"},
		{`{"dbPassword":"two words"}`, `{"dbPassword":"[PASSWORD]"}`},
		{"Server=tally;User ID=sa;Pwd=" + word + ";", "Server=[HOST];User ID=[USER];Pwd=[PASSWORD];"},
		{"postgres://app:p@ss/w#" + word + "@tally:5432/books", "postgres://[USER]:[PASSWORD]@[HOST]:5432/[PATH]"},
		{"redis://:" + word + "@tally", "redis://:[PASSWORD]@[HOST]"},
		{"amqp://guest:secret@tally.example.com", "amqp://[USER]:[PASSWORD]@[HOST]"},
		{"app:" + word + "@tcp(10.0.0.4:3306)", "[USER]:[PASSWORD]@tcp([IP]:3306)"},
		{"https://" + token + "@github.com/", "https://[TOKEN]@github.com/"},
		{"curl -u app:" + word + " failed", "curl -u app:[PASSWORD] failed"},
		{"mysql -p" + word + " failed", "mysql -p[PASSWORD] failed"},
		{"login --password letmein failed", "login --password [PASSWORD] failed"},
		{"GET https://files.example.com/?X-Amz-Signature=" + noise(hexBytes, 64), "GET https://[HOST]/?[QUERY]"},
		{"https://hooks.slack.com/services/T01/B02/" + token, "https://hooks.slack.com/services/[WEBHOOK]"},
		{"https://discord.com/api/webhooks/1234/" + token, "https://discord.com/api/webhooks/[WEBHOOK]"},
		{"api.telegram.org/bot" + vendorKeys()["telegram"] + " refused", "api.telegram.org/[TOKEN] refused"},
		{"bad key " + pem + "\nabc=\n-----END RSA PRIVATE KEY----- given", "bad key [PRIVATE_KEY] given"},
		{"bad key " + pem + " was cut off", "bad key [PRIVATE_KEY] was cut off"},
	})
}

func TestSecretInsideAnInternalDetailIsStillFound(t *testing.T) {
	key := vendorKeys()["openai"]
	checkRewrites(t, Secret, []rewrite{
		{"  File \"job.py\", line 3, in run\n    Client(\"" + key + "\")\nOSError: no", "  [STACK]\nOSError: no"},
		{"ALTER ROLE app PASSWORD 'letmein' failed", "[SQL] failed"},
		{"Cookie: theme=dark; session=" + testJWT(), "Cookie: [COOKIE]"},
	})
}

func TestSecretSplitOrSetApartByInvisibleCharacters(t *testing.T) {
	key := vendorKeys()["github"]
	for _, gap := range []string{"\x00", "\u200b", "\u00ad", "\xff", "\x1b[0m", `\u0000`, `\u200d`, "&#8203;"} {
		checkRewrites(t, Secret, []rewrite{{"got " + key[:2] + gap + key[2:20] + gap + key[20:], "got [TOKEN]"}})
		if got := Text("token" + gap + key); strings.Contains(got.Text, key[4:]) || !got.Has(Secret) {
			t.Errorf("after %q: got %+v", gap, got)
		}
	}
}

func TestSecretAtTheCutLeavesNoPart(t *testing.T) {
	key := vendorKeys()["openai"]
	for offset := MaxBytes/2 - len(key) - 10; offset < MaxBytes/2+10; offset += 7 {
		got := Text(strings.Repeat("=", offset) + key + strings.Repeat("=", 2*MaxBytes))
		if strings.Contains(got.Text, "sk-") || !got.Has(Secret) {
			t.Fatalf("at %d: findings %v", offset, got.Findings)
		}
	}
}

func TestNoFalseAlarms(t *testing.T) {
	for _, text := range []string{
		"Incorrect API key provided: sk-proj-" + strings.Repeat("*", 40) + "Xy12. You can find yours in the console.",
		"Incorrect API key provided: sk-a1B2c***************9zQ4", "api_key=sk-...9zQ4", "token: ghp_" + strings.Repeat("x", 36),
		"password=****", "password: [FILTERED]", "password=${DB_PASSWORD}", "password=<redacted>", `"password": null`, "password = $1",
		"postgres://app:xxxxx@tally/books", "postgres://app:***@tally/books", "host=tally password= dbname=books",
		"(using password: YES)", "password: must be 8 characters", "invalid password: too short", `{"password": ["is too short"]}`,
		`{"password": "This field is required"}`, "password authentication failed", "open /etc/passwd: permission denied", "PWD=/srv/app",
		"fe_sendauth: no password supplied", "password: ECONNRESET", "Password for user app: ", "plugin caching_sha2_password: not loaded",
		"connect(user=user, password=db_password)", "login(password=self.password, api_key=settings.API_KEY_2)", "password=cfg['pw']",
		"password = crypt(a, b)", "PASS: check_utf8.sh", `git config --global user.email "you@example.com"`, "billing@fernhill.org",
		"30000 tokens per minute", "max_tokens=4096", "prompt_tokens: 1234567890", "code: token_expired", "token: expired",
		"Unexpected token: u", "nextPageToken=" + noise(base62, 40), "ClientToken: " + noise(base62, 32), "Bearer token is missing",
		`WWW-Authenticate: Bearer realm="api", error="invalid_token"`, "Basic authentication is required", "api_key: YOUR_API_KEY_1",
		"OPENAI_API_KEY is not set", "api_key: invalid_api_key", "secret: billing-db-v2", "Idempotency-Key: " + noise(base62, 32),
		"failed to refresh token: oauth2: cannot fetch token: 400", "access token: 2031-04-05T10:00:00Z", "Authorization: AWS4-HMAC-SHA256",
		"request req_" + noise(base62, 24), "id 3b1f8c2e-77aa-4d10-9c55-0e6f2a91b7d4", "sha256:" + noise(hexBytes, 64), "commit " + noise(hexBytes, 40),
		"task-" + noise(base62, 30), "sk-learn-is-not-installed-here", "expected -----BEGIN " + "PRIVATE KEY----- at the start",
		"refund re_" + noise(base62, 24), "x-ratelimit-reset-tokens: 6m0s", "pk_" + "live_" + noise(base62, 24),
		"write to support@stripe.com or help@openai.com", "git@github.com: Permission denied", "git@code.example.com:team/app.git",
		"react@18.2.0", "pkg@1.2.3-beta.x", "actions/checkout@v4", "image@sha256:" + noise(hexBytes, 64), "Object@5ca881b5", "logo@2x.png",
		"ssh mira@build.example.com", "runner@plum-42.iam.gserviceaccount.com", "https://example.com:8443/@mira", "golang.org/x/net@v0.1.0/http2",
		"aes128-gcm@openssh.com", "claude-sonnet-4@20250514", "app@tally:5432",
		"at 1700000000004", "order id 4111111111111111", "snowflake 1123456789012345674", "took 0.4111111111111111s", "span_id=4111111111111111",
		"2031-04-05 10:11:12 +0000 UTC m=+1234.567890123", "call 800-555-0199", "limit 2000000000", "offset +0x1d4", "3b1f8c2e-4111-1111-1111-111111111111",
		"version 123-45-6789", "DE00370400440532013000",
	} {
		if got := Text(text); got.Has(Secret) || got.Has(Personal) {
			t.Errorf("Text(%q) = %+v", text, got)
		}
	}
}

func TestPersonalData(t *testing.T) {
	card := "4111" + strings.Repeat("1", 12)
	checkRewrites(t, Personal, []rewrite{
		{"no mailbox mira.o'hara+x@fernhill.co.uk.", "no mailbox [EMAIL]."},
		{"to=mira%40fernhill.org&x", "to=[EMAIL]&x"},
		{`{\"to\":\"\u003cmira\u0040fernhill.org\u003e\"}`, `{\"to\":\"\u003c[EMAIL]\u003e\"}`},
		{"Key (email)=(mira@fernhill.org) already exists.", "Key ([COLUMN])=([EMAIL]) already exists."},
		{"The number +14155550132 is unverified", "The number [PHONE] is unverified"},
		{"call +44 20 7946 0958 or (415) 555-0132 or 415-555-0132", "call [PHONE] or [PHONE] or [PHONE]"},
		{"number 4155550132 is not a valid phone number", "number [PHONE] is not a valid phone number"},
		{"bad iban de89370400440532013000, lin@163.com", "bad iban [IBAN], [EMAIL]"},
		{"Rejected: Edda O'Hara <edda@fernhill.org>, Recipient <lin@fernhill.org>", "Rejected: [NAME] <[EMAIL]>, Recipient <[EMAIL]>"},
		{"phone_number: 4155550132", "phone_number: [PHONE]"},
		{"declined " + card + " 12 31", "declined [CARD] 12 31"},
		{"declined 3782 822463 10005 and 5555-5555-5555-4444", "declined [CARD] and [CARD]"},
		{"bad 219-09-9999, ssn=219099999", "bad [SSN], ssn=[SSN]"},
		{"DE89 3704 0044 0532 0130 00 and GB82WEST12345698765432 failed", "[IBAN] and [IBAN] failed"},
	})
}

func TestSecretsInOtherNotations(t *testing.T) {
	token, word := noise(base62, 32), "otter"+"42x"
	checkRewrites(t, Secret, []rewrite{
		{"[('X-Api-Key', '" + token + "')]", "[('X-Api-Key', '[API_KEY]')]"},
		{`{"name":"DB_PASSWORD","value":"letmein"}`, `{"name":"[NAME]","value":"[PASSWORD]"}`},
		{"Command '['tally', '--password', 'letmein']' returned 2", "Command '['tally', '[ARGS]']' returned 2"},
		{"map[X-Api-Key:[" + token + "]]", "map[X-Api-Key:[[API_KEY]]]"},
		{"&{Host:tally Password:letmein Port:5432}", "&{Host:[HOST] Password:[PASSWORD] Port:5432}"},
		{`Login { password: Some("letmein") }`, `Login { password: Some("[PASSWORD]") }`},
		{"Array ( [password] => " + word + " )", "Array ( [password] => [PASSWORD] )"},
		{"Encrypt=yes;Pwd={a;b c};Timeout=3", "Encrypt=yes;Pwd=[PASSWORD];Timeout=3"},
		{"Encrypt=yes;Password=my long phrase;Timeout=3", "Encrypt=yes;Password=[PASSWORD];Timeout=3"},
		{"SECRET_KEY_BASE=" + noise(hexBytes, 64), "SECRET_KEY_BASE=[API_KEY]"},
		{"TALLY_KEY=" + token + " JWT_SECRET=letmein DB_PASS=letmein", "TALLY_KEY=[API_KEY] JWT_SECRET=[API_KEY] DB_PASS=[PASSWORD]"},
		{"ansible_ssh_pass=letmein", "ansible_ssh_pass=[PASSWORD]"},
		{"grant_type=x&code=" + token, "grant_type=x&code=[TOKEN]"},
		{"Authorization: Fern-Key " + token, "Authorization: Fern-Key [TOKEN]"},
		{"sqlcmd -P " + word + " failed", "sqlcmd -P [PASSWORD] failed"},
		{"create user app identified by 'letmein'", "create user app identified by '[PASSWORD]'"},
		{"cannot read " + base64.StdEncoding.EncodeToString([]byte("postgres://app:"+word+"@tally/books")), "cannot read [PASSWORD]"},
	})
}

func TestLookAlikesRaiseNoAlarm(t *testing.T) {
	for _, text := range []string{
		"no revision identified by 'ae1027a6acf'", `{"password": "too_weak"}`, "Bearer authentication2 is required", "sig=SIGKILL9",
		"['username', 'password', 'oauth2_client_id']", "IDEMPOTENCY_KEY=" + noise(base62, 24), "CACHE_KEY=" + noise(hexBytes, 32),
		"?code=card_declined", "Encrypt=yes;Pwd={password};Timeout=3", "cursor " + base64.StdEncoding.EncodeToString([]byte(`{"after":"7731","sort":"created_at desc"}`)),
		"Message-ID: <20310405.77a1@mail.fernhill.org>", "HTTP/desk.fernhill.org@FERNHILL.ORG", "c_77a1@group.calendar.google.com", "tally@3.x.beta",
		"needs 4111111111111111 bytes", "late by +1200000000 ns", "cell 12345678", "ISBN 978-306-4061", "checksum de89370400440532013000",
	} {
		if got := Text(text); got.Has(Secret) || got.Has(Personal) {
			t.Errorf("Text(%q) = %+v", text, got)
		}
	}
}

func TestUnexplainedBlobsGoWithoutAnAlarm(t *testing.T) {
	blob := noise(base62, 40)
	checkRewrites(t, Internal, []rewrite{
		{"could not use " + blob + " here", "could not use [VALUE] here"},
		{"<CanonicalRequestBytes>47 45 54\n0a</CanonicalRequestBytes>", "<CanonicalRequestBytes>[VALUE]</CanonicalRequestBytes>"},
		{"PHPSESSID=" + noise(hexBytes, 26), "PHPSESSID=[COOKIE]"},
		{in: "Request ID: " + blob}, {in: "see req_" + blob}, {in: "commit " + noise(hexBytes, 40)}, {in: "Ec2InstanceConnectV2LimitExceededException"},
	})
}
