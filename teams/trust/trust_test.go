package trust

import (
	"path/filepath"
	"testing"
)

func TestTrustIsForOneContentAtOnePath(t *testing.T) {
	s, old, now := Store(filepath.Join(t.TempDir(), "trust")), []byte("old"), []byte("now")
	for _, err := range []error{s.Revoke("/p/a"), s.Grant("/p/a", old), s.Grant("/p/a", now), s.Grant("/p/b", now), s.Revoke("/p/b")} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if !s.Trusted("/p/a", now) {
		t.Error("the granted content is not trusted")
	}
	if s.Trusted("/p/a", old) || s.Trusted("/p/b", now) || s.Trusted("/q/a", now) {
		t.Error("replaced, revoked or copied content is trusted")
	}
}
