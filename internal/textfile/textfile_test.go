package textfile

import (
	"strings"
	"testing"
)

func TestDecodeGivesOneResultHoweverTheFileWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":            "aé\nb\n",
		"BOM and CRLF":     "\ufeffaé\r\nb\r\n",
		"CR":               "aé\rb\r",
		"Windows-1252":     "a\xe9\r\nb\r\n",
		"UTF-16LE":         "\xff\xfea\x00\xe9\x00\n\x00b\x00\n\x00",
		"UTF-16BE":         "\xfe\xff\x00a\x00\xe9\x00\n\x00b\x00\n",
		"UTF-16LE, no BOM": "a\x00\xe9\x00\n\x00b\x00\n\x00",
	} {
		if got := string(Decode([]byte(saved))); got != "aé\nb\n" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestReadNamesTheLimit(t *testing.T) {
	_, err := Read(strings.NewReader("12345"), "input", 4)
	if err == nil || !strings.Contains(err.Error(), "input is larger than the limit of 4 bytes") {
		t.Fatalf("got %v", err)
	}
}
