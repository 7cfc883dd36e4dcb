package keys

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/recourse-svc/recourse/internal/problem"
)

const (
	secretBytes = 32
	keyIDBytes  = 4
)

type keyID [keyIDBytes]byte

// Sealer encrypts with AES-256-GCM. A sealed value is the key's id, a random
// nonce and the ciphertext, so values sealed under older keys stay readable.
type Sealer struct {
	current keyID
	ciphers map[keyID]cipher.AEAD
}

// NewSecret returns a fresh secret key in base64.
func NewSecret() string { return base64.StdEncoding.EncodeToString(randomBytes(secretBytes)) }

func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b) // never fails: it ends the program instead
	return b
}

// NewSealer seals under current, and opens under current or any of previous.
func NewSealer(current string, previous ...string) (*Sealer, error) {
	s := &Sealer{ciphers: map[keyID]cipher.AEAD{}}
	for i, secret := range append([]string{current}, previous...) {
		key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(secret))
		if err != nil || len(key) != secretBytes {
			return nil, errors.New("a secret key must be 32 bytes in base64; make one with: openssl rand -base64 32")
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		digest := sha256.Sum256(append([]byte("recourse key id\x00"), key...))
		id := keyID(digest[:keyIDBytes])
		if s.ciphers[id], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
		if i == 0 {
			s.current = id
		}
	}
	return s, nil
}

// Seal encrypts plain under the current key.
func (s *Sealer) Seal(plain []byte) []byte {
	aead := s.ciphers[s.current]
	sealed := append(make([]byte, 0, keyIDBytes+aead.Overhead()+len(plain)), s.current[:]...)
	return aead.Seal(sealed, nil, plain, s.current[:])
}

// Open decrypts what Seal returned.
func (s *Sealer) Open(sealed []byte) ([]byte, error) {
	if len(sealed) < keyIDBytes {
		return nil, errors.New("sealed value is cut short")
	}
	id := keyID(sealed[:keyIDBytes])
	aead, ok := s.ciphers[id]
	if !ok {
		return nil, problem.New(http.StatusConflict, "secret_key_missing",
			"this payload was encrypted under secret key %x, which the server does not have; add it to RECOURSE_PREVIOUS_SECRET_KEYS", id)
	}
	plain, err := aead.Open(nil, nil, sealed[keyIDBytes:], id[:])
	if err != nil {
		return nil, fmt.Errorf("open sealed value: %w", err)
	}
	return plain, nil
}
