package sanitize

import (
	"net/netip"
	"strings"
)

var (
	ipv4Char = digit.plus(".")
	ipv6Char = hex.plus(":.")
)

const maxIPv6Len = 45

func (s *scanner) findIPs() {
	for i := 0; i < len(s.text); {
		if !alnum.has(s.text[i]) && s.text[i] != ':' {
			i++
			continue
		}
		if end := max(s.ipv4End(i), s.ipv6End(i)); end > i {
			s.mark(i, end, labelIP)
			i = end
		}
		i = max(i+1, s.skip(i, alnum))
	}
}

// ipv4End returns the end of the address at i, or i.
func (s *scanner) ipv4End(i int) int {
	if !digit.has(s.at(i)) || (s.at(i-1) == '.' && digit.has(s.at(i-2))) {
		return i
	}
	end := i
	for octet := range 4 {
		if octet > 0 {
			if s.at(end) != '.' {
				return i
			}
			end++
		}
		next := s.skipAtMost(end, digit, 4)
		if n := next - end; n == 0 || n > 3 || (n == 3 && s.text[end:next] > "255") {
			return i
		}
		end = next
	}
	if word, _ := s.wordBefore(i, versionGap); versionWords[word] {
		return i
	}
	return end
}

var (
	versionGap   = chars(" =:/\"'")
	versionWords = words("version chrome edg firefox openresty")
)

// ipv6End returns the end of the address at i, or i.
func (s *scanner) ipv6End(i int) int {
	if !ipv6Char.has(s.at(i)) || (s.text[i] == ':' && s.at(i+1) != ':') || wordChar.has(s.at(i-1)) {
		return i
	}
	end := s.skipAtMost(i, ipv6Char, maxIPv6Len+len(":65535"))
	candidate := strings.TrimRight(s.text[i:end], ".")
	// Without a digit it is more likely a scope operator, as in DB::Bad.
	if strings.Count(candidate, ":") < 2 || !digit.any(candidate) || wordChar.has(s.at(end)) {
		return i
	}
	if !strings.Contains(candidate, "::") && strings.Count(candidate, ":") < 7 {
		return i
	}
	// What trails may be a colon, a port, or both.
	for range 3 {
		if _, err := netip.ParseAddr(candidate); err == nil {
			return s.zoneEnd(i + len(candidate))
		}
		candidate = candidate[:max(0, strings.LastIndexByte(candidate, ':'))]
	}
	return i
}

// zoneEnd passes the interface name in fe80::1%eth0.
func (s *scanner) zoneEnd(i int) int {
	if s.at(i) == '%' && letter.has(s.at(i+1)) {
		return s.skipAtMost(i+1, alnum, 16)
	}
	return i
}
