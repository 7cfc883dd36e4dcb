package sanitize

import "strings"

const maxHostLen = 253

var (
	privateTopLevel = words("internal local localdomain lan corp intranet intra svc home private consul cluster prod staging")
	// publicTopLevel leaves out the domains that are also file extensions or common members: py, sh, rs, id, name.
	publicTopLevel = words(`com net org io dev ai co app cloud tech biz xyz gov edu mil example test invalid us uk eu de fr nl es it se no
		dk fi ch at be ca au nz jp cn kr in br mx ru ua cz ie il sg hk tw za me tv gg ly site online store goog aws`)

	// publicDomains are vendors' own, with every host under them.
	publicDomains = words(`openai.com chatgpt.com anthropic.com claude.ai claude.com googleapis.com google.com google.dev goo.gl
		openrouter.ai groq.com mistral.ai cohere.com cohere.ai together.ai together.xyz fireworks.ai deepseek.com x.ai perplexity.ai
		ollama.com ollama.ai huggingface.co replicate.com litellm.ai vllm.ai langchain.com pydantic.dev modelcontextprotocol.io
		github.com githubusercontent.com gitlab.com bitbucket.org stripe.com twilio.com sendgrid.com discord.com discordapp.com
		telegram.org shopify.com shopify.dev notion.com linear.app hubapi.com pagerduty.com paypal.com cloudflare.com
		microsoft.com microsoftonline.com aka.ms amazon.com npmjs.org npmjs.com yarnpkg.com pypi.org pythonhosted.org python.org
		nodejs.org golang.org go.dev crates.io rubygems.org docker.io docker.com ghcr.io gcr.io quay.io k8s.io kubernetes.io
		curl.se haxx.se sqlalche.me pris.ly prisma.io postgresql.org mysql.com redis.io mongodb.com elastic.co grpc.io
		cockroachlabs.com mozilla.org w3.org ietf.org rfc-editor.org json-schema.org readthedocs.io`)
	// publicHosts are vendors' hosts under domains where customers have theirs too.
	publicHosts = words(`slack.com api.slack.com hooks.slack.com www.slack.com login.salesforce.com developer.salesforce.com
		management.azure.com portal.azure.com ai.azure.com api.atlassian.com`)
	// awsServices head the endpoints that are the same for every account.
	awsServices = words(`s3 sts iam ec2 sqs sns lambda dynamodb bedrock bedrock-runtime bedrock-agent-runtime kinesis logs monitoring
		secretsmanager ssm kms email ecs eks rds elasticloadbalancing cloudformation events states athena textract`)
	// codeRoots start package and member names that end like domains: java.net, error.cause.local.
	codeRoots = words(`java javax jakarta sun jdk org com io system scala kotlin self this os sys socket asp grpc
		error errors err meta metadata headers body data response request config cause details parent original extensions result`)
)

// isHostAt leaves out the look-alikes: System.IO, a call, and the id in a model's "entry aws.internal".
func (s *scanner) isHostAt(start, end int) bool {
	name, folded := s.text[start:end], s.lower[start:end]
	if !isHost(folded) {
		return false
	}
	isSpeltAsHost := name == folded || upperWordChars.all(name) || digit.any(name) || strings.Contains(name, "-")
	isEntryID := s.scope == proseScope && strings.Count(name, ".") == 1 && s.near(start, 12, "entry")
	return isSpeltAsHost && s.at(end) != '(' && !isEntryID
}

// isHost judges a lower-case dotted name with no other context.
func isHost(name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	if !dotted || first == "" || len(name) > maxHostLen || strings.Contains(name, "..") {
		return false
	}
	topLevel := name[strings.LastIndexByte(name, '.')+1:]
	if codeRoots.has(first) {
		return strings.Count(name, ".") >= 2 && (topLevel == "com" || topLevel == "internal" || topLevel == "local") &&
			first != "java" && first != "jdk" && first != "org" && first != "io" && first != "com" && first != "error"
	}
	return privateTopLevel.has(topLevel) || publicTopLevel.has(topLevel) || strings.Contains(name, ".svc.")
}

// isPublicHost reports whether a lower-case host is a well-known vendor's and says nothing of the customer.
func isPublicHost(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 {
		return false
	}
	domain := host[strings.LastIndexByte(host[:dot], '.')+1:]
	switch first, _, _ := strings.Cut(host, "."); {
	case domain == "amazonaws.com":
		return awsServices.has(first) && strings.Count(host, ".") <= 3
	case strings.HasSuffix(host, ".storage.googleapis.com"), strings.HasSuffix(host, ".api.cognitive.microsoft.com"):
		return false
	}
	return publicDomains.has(domain) || publicHosts.has(host)
}

var (
	documentationHosts = words(`docs doc developer developers learn help support platform errors www status aka curl sqlalche pris goo`)
	documentationRoots = words("docs doc documentation help support errors apis")
)

// isDocumentation reports whether a path on a public host is a page that the error refers its reader to.
func isDocumentation(host, path string) bool {
	first, _, _ := strings.Cut(host, ".")
	if host == "docs.google.com" || host == "www.googleapis.com" {
		return false
	}
	return documentationHosts.has(first) || strings.HasSuffix(host, "readthedocs.io") ||
		(!strings.Contains(host, "git") && hasSubword(path, documentationRoots) && strings.Contains(path+"/", "/docs/"))
}

// servicePorts make the word before them a host, even one without a dot.
var servicePorts = words(`80 443 1433 1521 2181 2375 2376 2379 3000 3306 4222 4317 5000 5432 5433 5672 6333 6379 6380 6432 6443 7233 8000
	8001 8080 8081 8443 8888 9000 9042 9090 9092 9200 11211 11434 26257 26379 27017 50051 50052`)

// hasPort reports whether the name that ends at i is followed by what can only be a port.
func (s *scanner) hasPort(name string, i int) bool {
	if s.at(i) != ':' || !letter.any(name) || upper.any(name) || name == "localhost" {
		return false
	}
	end := s.skipAtMost(i+1, digit, 6)
	port := s.text[i+1 : end]
	if len(port) < 2 || len(port) > 5 || letter.has(s.at(end)) || matchesShape(s.text[end:], ".9") || matchesShape(s.text[end:], ":9") {
		return false
	}
	if publicAfter.has(name) || countingWords.has(name) || name == "port" || name == "line" || strings.Contains(name, "_") && isTechnical(name) || faultWords.has(name) || isFileName(name) {
		return false
	}
	word, _ := s.wordBefore(i-len(name), blank)
	return servicePorts.has(port) || word == "tcp" || word == "to" || (len(port) >= 4 && !isOrdinary(name) && !strings.Contains(name, "_"))
}
