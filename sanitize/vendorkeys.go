package sanitize

import "strings"

// A keyFormat is a family of credentials known by how they start.
type keyFormat struct {
	prefixes string   // alternatives, with spaces between them
	body     *charset // what follows the prefix
	minBody  int
	label    label
}

var (
	dottedBase64 = base64URL.plus(".")
	paddedBase64 = base64URL.plus("+/=")
)

var keyFormats = []keyFormat{
	// Recourse, and Standard Webhooks signing secrets.
	{"rcs_", base64URL, 43, labelAPIKey},
	{"whsec_", paddedBase64, 20, labelAPIKey},

	// Model vendors. OpenAI, Anthropic, OpenRouter, DeepSeek, LiteLLM and others share sk-.
	{"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or- sk-live- sk-test- sk-lf-", base64URL, 12, labelAPIKey},
	{"sk- sess-", base64URL, 20, labelAPIKey},
	{"gsk_ xai- pplx- csk- fw_ r8_ hf_ api_org_ tvly- jina_ llx- esecret_ sk_", alnum, 20, labelAPIKey},
	{"nvapi- pcsk_ lsv2_pt_ lsv2_sk_ tgp_v1_ tvly-dev- tvly-prod- sk_car_", base64URL, 20, labelAPIKey},
	{"fc-", hex, 32, labelAPIKey},
	{"pa-", base64URL, 43, labelAPIKey},

	// Clouds.
	{"AKIA ASIA ABIA ACCA", upperDigit, 16, labelAPIKey},
	{"ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", paddedBase64, 40, labelToken},
	{"AIza", base64URL, 30, labelAPIKey},
	{"ya29. 1//0 AQ.Ab", dottedBase64, 20, labelToken},
	{"GOCSPX-", base64URL, 20, labelAPIKey},
	{"LTAI", alnum, 12, labelAPIKey},
	{"AKID", alnum, 32, labelAPIKey},
	{"dop_v1_ doo_v1_ dor_v1_ dapi", hex, 32, labelToken},
	{"HRKU- fo1_ nfp_ rnd_ vcp_ vck_ cfut_ cfat_ sbp_ sb_secret_ napi_ tskey-", base64URL, 24, labelToken},
	{"pscale_tkn_ pscale_pw_ pscale_oauth_ AVNS_", dottedBase64, 16, labelPassword},
	{"npg_", alnum, 12, labelPassword},
	{"hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. ops_eyJ pul- sha256~", dottedBase64, 24, labelToken},
	{"AGE-SECRET-KEY-1", upperDigit, 50, labelPrivateKey},
	{"LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW", base64Std, 20, labelPrivateKey},

	// Code hosts, package registries and CI.
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", wordChar, 20, labelToken},
	{"glpat- glptt- gldt- glrt- glcbt- gloas- glsoat- glft- glagent-", dottedBase64, 20, labelToken},
	{"ATATT ATCTT ATBB", paddedBase64, 24, labelToken},
	{"npm_ rubygems_ bkua_ squ_ sqp_ sqa_ AKCp cmVmdGtu", alnum, 30, labelToken},
	{"pypi-AgE dckr_pat_ dckr_oat_ CCIPAT_", base64URL, 20, labelToken},

	// Payments and shops.
	{"sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", alnum, 10, labelAPIKey},
	{"sq0atp- sq0csp- access-production- access-sandbox- pdl_live_apikey_", base64URL, 22, labelToken},
	{"access_token$production$", alnum.plus("$"), 32, labelToken},
	{"shpat_ shpca_ shppa_ shpss_", alnum, 32, labelToken},

	// Messaging and mail.
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xoxo- xoxe.xoxp- xoxe.xoxb- xapp-", base64URL, 12, labelToken},
	{"xoxd-", paddedBase64, 20, labelToken},
	{"SG.", dottedBase64, 40, labelAPIKey},
	{"SK key-", hex, 32, labelAPIKey},
	{"xkeysib- xsmtpsib-", base64URL, 40, labelAPIKey},
	{"re_", wordChar, 33, labelAPIKey},
	{"EAA", alnum, 60, labelToken},

	// Work tools and monitoring.
	{"secret_ ntn_ lin_api_ lin_oauth_", alnum, 36, labelToken},
	{"pat-na1- pat-na2- pat-eu1- figd_ PMAK- CFPAT- sl.u. sl.B", base64URL, 30, labelToken},
	{"sntrys_ sntryu_ glc_ glsa_ phx_", paddedBase64, 30, labelToken},
	{"NRAK- NRII- NRIQ-", base64URL, 24, labelAPIKey},
	{"dt0c01. sk.eyJ", dottedBase64, 40, labelToken},
}

type keyPrefix struct {
	prefix string
	format *keyFormat
}

// keyPrefixes holds the prefixes by their first two bytes, in the table's order.
var keyPrefixes = func() *wordTable[[]keyPrefix] {
	index := map[string][]keyPrefix{}
	for i := range keyFormats {
		for prefix := range strings.FieldsSeq(keyFormats[i].prefixes) {
			index[prefix[:2]] = append(index[prefix[:2]], keyPrefix{prefix, &keyFormats[i]})
		}
	}
	return newWordTable(index)
}()

const (
	shortestKey = 16
	// keyProbe is how much of a body is read to decide whether it is a key.
	keyProbe = 128
)

// vendorKeyAt returns the format of the key that starts text and the length of its prefix.
func vendorKeyAt(text string) (*keyFormat, int) {
	if len(text) < shortestKey {
		return nil, 0
	}
	for _, candidate := range keyPrefixes.get(text[:2]) {
		if !strings.HasPrefix(text, candidate.prefix) {
			continue
		}
		rest := text[len(candidate.prefix):]
		body := rest[:candidate.format.body.prefixLen(rest[:min(len(rest), keyProbe)])]
		if len(body) >= candidate.format.minBody && !isWords(body) && !isMasked(body, rest[len(body):]) {
			return candidate.format, len(candidate.prefix)
		}
	}
	return nil, 0
}

func startsVendorKey(text string) bool {
	format, _ := vendorKeyAt(text)
	return format != nil
}

func (s *scanner) findVendorKeys() {
	resume := 0
	for _, r := range s.runs {
		if r.to-r.from < shortestKey && (!keyChar.has(r.next) || !keyChar.has(s.at(int(r.to)+1))) {
			continue
		}
		if start, end := r.after(resume); start < end {
			resume = s.markKeyAt(start, end)
		}
	}
	// A dropped invisible character may have been all that set a key apart.
	covered := 0
	for _, seam := range s.shifts {
		if seam.view >= covered && alnum.has(s.at(seam.view-1)) && alnum.has(s.at(seam.view)) {
			covered = s.markPrefixedKeyAt(seam.view)
		}
	}
}

var keyChar = dottedBase64.plus("/+:~!$")

func (s *scanner) markKeyAt(i, runEnd int) int {
	if end := s.markPrefixedKeyAt(i); end > i {
		return end
	}
	return s.markShapedTokenAt(i, runEnd)
}

// markPrefixedKeyAt returns the end of the key at i, or i if there is none.
func (s *scanner) markPrefixedKeyAt(i int) int {
	if format, prefixLen := vendorKeyAt(s.text[i:]); format != nil {
		end := s.trimEnd(i, s.skip(i+prefixLen, format.body), fullStop)
		s.mark(i, end, format.label)
		return end
	}
	return i
}

var (
	maskStart      = chars("*.xX\xe2")
	fullStop       = chars(".")
	lowerWordChars = lower.plus("_-.")
	upperWordChars = upper.plus("_-.")
	wordSeparator  = chars("_-.")
)

// isWords reports whether text is words of one case, like "learn-is-not-installed".
func isWords(text string) bool {
	return wordSeparator.any(strings.TrimRight(text, ".")) && (lowerWordChars.all(text) || upperWordChars.all(text))
}

// isMasked reports whether a value, or the text right after it, shows that
// whoever printed it left part of it out.
func isMasked(value, after string) bool {
	const mostShown = 24 // with more shown, what is missing may not protect it
	if !maskStart.any(value) && (after == "" || !maskStart.has(after[0])) {
		return false
	}
	if strings.Contains(value, "***") || strings.Contains(value, "•") ||
		strings.Contains(value, "xxxxxxxx") || strings.Contains(value, "XXXXXXXX") {
		return true
	}
	if len(value) > mostShown {
		return false
	}
	for _, mask := range [...]string{"**", "...", "…", "•"} {
		if strings.Contains(value, mask) || strings.HasPrefix(after, mask) {
			return true
		}
	}
	return false
}
