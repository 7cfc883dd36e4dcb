package sanitize

import "encoding/binary"

// A charset is a set of bytes.
type charset [256]bool

func chars(members string) *charset {
	return new(charset).plus(members)
}

func (c *charset) has(b byte) bool { return c[b] }

func (c *charset) plus(members string) *charset {
	set := *c
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

func (c *charset) plusNonASCII() *charset {
	set := *c
	for b := 0x80; b < len(set); b++ {
		set[b] = true
	}
	return &set
}

// allBut is every byte except the given ones.
func allBut(members string) *charset {
	set := chars(members)
	for b := range set {
		set[b] = !set[b]
	}
	return set
}

// prefixLen is the number of leading bytes of text that are in the set.
func (c *charset) prefixLen(text string) int {
	for i := range len(text) {
		if !c[text[i]] {
			return i
		}
	}
	return len(text)
}

func (c *charset) all(text string) bool { return c.prefixLen(text) == len(text) }

func (c *charset) any(text string) bool {
	for i := range len(text) {
		if c[text[i]] {
			return true
		}
	}
	return false
}

const (
	digitBytes = "0123456789"
	lowerBytes = "abcdefghijklmnopqrstuvwxyz"
	upperBytes = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	digit       = chars(digitBytes)
	lower       = chars(lowerBytes)
	upper       = chars(upperBytes)
	letter      = lower.plus(upperBytes)
	alnum       = letter.plus(digitBytes)
	upperDigit  = upper.plus(digitBytes)
	hex         = digit.plus("abcdefABCDEF")
	wordChar    = alnum.plus("_")
	notWordChar = allBut(lowerBytes + upperBytes + digitBytes + "_")
	base64URL   = alnum.plus("_-")
	base64Std   = alnum.plus("+/=")
	dottedName  = alnum.plus("_-.")
	blank       = chars(" \t")
	space       = chars(" \t\n")
	quoteMark   = chars("\"'`")
	inLine      = allBut("\n")
	nonSpace    = allBut(" \t\n")
)

// lowerASCII is strings.ToLower that keeps every offset.
func lowerASCII(text string) string {
	out := []byte(text)
	for i, b := range out {
		if upper.has(b) {
			out[i] = b + 'a' - 'A'
		}
	}
	return string(out)
}

// lowerInPlace is lowerASCII for a long text. It takes eight bytes at once.
func lowerInPlace(text []byte) {
	for ; len(text) >= 8; text = text[8:] {
		binary.LittleEndian.PutUint64(text, lowerEight(binary.LittleEndian.Uint64(text)))
	}
	copy(text, lowerASCII(string(text)))
}

// lowerEight finds the capitals by two sums, each of which sets a byte's top bit if the byte has reached that bound.
func lowerEight(bytes uint64) uint64 {
	const each, top = 0x0101010101010101, 0x8080808080808080
	low := bytes &^ top
	capitals := (low + each*(0x80-'A')) &^ (low + each*(0x80-'Z'-1)) &^ bytes & top
	return bytes | capitals>>2
}

// matchesShape reports whether text starts with the shape, in which 9 is a
// digit, f a hexadecimal digit, and any other byte itself.
func matchesShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		want, got := shape[i], text[i]
		if want != got && (want != '9' || !digit.has(got)) && (want != 'f' || !hex.has(got)) {
			return false
		}
	}
	return true
}

const uuidShape = "ffffffff-ffff-ffff-ffff-ffffffffffff"

func isUUID(text string) bool {
	return len(text) == len(uuidShape) && matchesShape(text, uuidShape)
}
