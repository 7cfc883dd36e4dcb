package sanitize

import "strings"

var (
	pathChar    = dottedName.plus("/@+~%$=*").plusNonASCII()
	windowsChar = dottedName.plus(`\/@+~%$`).plusNonASCII()

	fileExtensions = words(`py pyc pyx ipynb js mjs cjs ts tsx jsx go rs rb php java kt scala cs c cpp cc ex exs erl swift sh ps1 sql
		json jsonl yaml yml toml ini cfg conf env xml csv tsv xlsx xls parquet avro txt md pdf doc docx log pem crt key p12 jks
		db sqlite sqlite3 ibd mdf rdb aof zip tar gz tgz jar dll so sock png jpg jpeg mp3 mp4 wav git tf bak tmp pkl gguf`)
	// wellKnownFiles are the same everywhere, and naming them is the diagnosis.
	wellKnownFiles = words(`node.js next.js vue.js package.json package-lock.json tsconfig.json requirements.txt pyproject.toml setup.py
		cargo.toml docker-compose.yml compose.yaml pg_hba.conf postgresql.conf redis.conf docker.sock index.lock llama.cpp java.sql
		response.json res.json /dev/null /dev/tty /dev/stdin /dev/shm /tmp /var/run/docker.sock /etc/hosts /etc/resolv.conf`)
	mediaTypes = words("application text image audio video multipart")
	// privateRoots start relative paths whose plain words are still names.
	privateRoots = words("projects organizations folders namespaces refs origin feature base global users home tenants customers accounts pod pods deployment deployments node secret configmap")
)

func isFileName(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return dot > 0 && fileExtensions.has(name[dot+1:])
}

// markAbsolutePath returns the end of the path that starts at i with /, ./, ../ or ~/.
func (s *scanner) markAbsolutePath(i int) int {
	end := s.trimEnd(i, s.skip(i, pathChar), fullStop)
	if q, ok := s.quotedAt(i - 1); ok && q.end > end && !isSentence(s.lower[end:q.end]) && s.index(end, q.end, ":") < 0 {
		end = q.end
	}
	path := s.lower[i:end]
	switch first, _, nested := strings.Cut(strings.TrimPrefix(path, "/"), "/"); {
	case s.at(i-1) == '<' || s.at(i-1) == ']' && !hasContent(path):
	case s.at(end) == '?' && alnum.has(s.at(end+1)), first == "api", matchesShape(first, "v9"):
		end = s.urlEnd(i, end)
		s.markRoute("", i, end)
	case nested || s.at(end) == ':' || isIdentifier(first) || s.follows(i, ": ") && !isTechnical(first):
		s.markPath(i, end)
	}
	return end
}

func (s *scanner) markPath(start, end int) {
	path := s.lower[start:end]
	directory := strings.LastIndexByte(path, '/') + 1
	isProgram := programs.has(path[directory:]) && (path[:directory] == "/bin/" || path[:directory] == "/usr/bin/")
	switch {
	case isProgram, wellKnownFiles.has(path):
	case wellKnownFiles.has(path[directory:]):
		s.mark(start, start+directory-1, labelPath)
	default:
		s.mark(start, end, labelPath)
	}
}

// markWindowsPath returns the end of the path whose first backslash is at i.
func (s *scanner) markWindowsPath(start, i int) int {
	end := s.skip(i, windowsChar)
	// A folder's name may hold spaces; a later backslash shows that it did.
	for s.at(end) == ' ' {
		next := s.skipAtMost(end, folderChar, 40)
		if s.at(next) != '\\' || strings.Count(s.text[end:next], " ") > 3 {
			break
		}
		end = s.skip(next, windowsChar)
	}
	if q, ok := s.quotedAt(start - 1); ok && q.end > end && !isSentence(s.lower[end:q.end]) {
		end = q.end
	}
	s.mark(start, s.trimEnd(start, end, fullStop), labelPath)
	return end
}

var folderChar = dottedName.plus(" ()").plusNonASCII()

// isRelativePath tells src/app/main.py and acme/billing-api from read/write, HTTP/1.1 and application/json.
func isRelativePath(token string) bool {
	token = strings.TrimRight(token, "/")
	first, rest, _ := strings.Cut(token, "/")
	last := token[strings.LastIndexByte(token, '/')+1:]
	switch {
	case rest == "" || !letter.any(token) || mediaTypes.has(first) || strings.HasPrefix(first, "Microsoft."): // the last is an Azure action
		return false
	case privateRoots.has(first), isFileName(last):
		return true
	case isModelName(token), token == "PL/pgSQL", isQuantity(first), digit.has(rest[0]) && ipv4Char.all(rest), matchesShape(rest, "v9") && rest == last:
		return false
	}
	names := 0
	for segment := range strings.SplitSeq(token, "/") {
		if isIdentifier(segment) && !isTechnical(segment) {
			return true
		}
		if !isTechnical(segment) && !isOrdinary(segment) && (rest != last || lower.all(segment)) && !upper.all(segment) {
			names++
		}
	}
	return names >= 2
}

func isPlainPair(first, second string) bool {
	return !privateRoots.has(first) && lower.all(first) && lower.all(second) && isPlainWord(first) && isPlainWord(second)
}

// findListedFiles removes the files that git lists, one to an indented line, when it refuses to overwrite them.
func (s *scanner) findListedFiles() {
	const intro = "would be overwritten by "
	for i := s.next(0, intro); i >= 0; i = s.next(i, intro) {
		i = s.lineEnd(i)
		for l := s.lineAt(i + 1); l.indent > 0 && s.at(l.start-1) == '\t'; l = s.lineAt(i + 1) {
			s.markPath(l.start, l.end)
			i = l.end
		}
	}
}
