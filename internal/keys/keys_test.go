package keys

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func mustSealer(t *testing.T, current string, previous ...string) *Sealer {
	t.Helper()
	s, err := NewSealer(current, previous...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSealedValuesOpenOnlyWithTheirKey(t *testing.T) {
	first, second := NewSecret(), NewSecret()
	plain := []byte("the raw payload")
	sealed := mustSealer(t, first).Seal(plain)
	if bytes.Contains(sealed, plain) {
		t.Fatal("the sealed value holds the plain text")
	}
	if got, err := mustSealer(t, second, first).Open(sealed); err != nil || !bytes.Equal(got, plain) {
		t.Fatalf("with the previous key: %q, %v", got, err)
	}
	if _, err := mustSealer(t, second).Open(sealed); err == nil || !strings.Contains(err.Error(), "RECOURSE_PREVIOUS_SECRET_KEYS") {
		t.Fatalf("without the key: %v", err)
	}
	sealed[len(sealed)-1] ^= 1
	if _, err := mustSealer(t, first).Open(sealed); err == nil {
		t.Fatal("a changed value opened")
	}
}

func TestShortSecretIsRefused(t *testing.T) {
	if _, err := NewSealer("c2hvcnQ="); err == nil || !strings.Contains(err.Error(), "32 bytes") {
		t.Fatalf("got %v", err)
	}
}

func TestKeyFileIsMadeOnceAndPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "admin.key")
	first, err := LoadOrCreate(path, NewKey)
	if err != nil {
		t.Fatal(err)
	}
	if again, _ := LoadOrCreate(path, NewKey); again != first {
		t.Error("the second start made another key")
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v", info.Mode())
	}
}

func TestPrincipalsKeepToRoleAndTenant(t *testing.T) {
	bound := Principal{Role: Admin, Tenant: "north"}
	if tenant, err := bound.ActAs(""); tenant != "north" || err != nil {
		t.Errorf("a bound key acts as %q, %v", tenant, err)
	}
	if _, err := bound.ActAs("south"); err == nil || bound.Sees("south") || bound.Sees("") {
		t.Error("a bound key reached another tenant")
	}
	if bound.RequireUnboundAdmin() == nil || (Principal{Role: OnCall}).Can(Admin) || (Principal{}).Can(Caller) {
		t.Error("a key passed above its role")
	}
}
