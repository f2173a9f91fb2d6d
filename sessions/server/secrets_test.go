package server

import "testing"

func TestOnlyKeysAreConcealed(t *testing.T) {
	conceal := concealer([]string{
		"SHORT_TOKEN=0123456789abcdef", "long_key=0123456789abcdef-more", "DATABASE_URL=postgres://app:hunter@db/shop",
		"POSTGRES_PASSWORD=postgres", "KEY_FILE=/home/user1/keys/service.json", "COMMIT=fedcba9876543210fedcba98",
		"SITE=https://example.invalid/a@b", "PIMUX_TOKEN=AAAA1111BBBB2222CCCC",
	})
	const harmless = " postgres /home/user1/keys/service.json fedcba9876543210fedcba98 https://example.invalid/a@b AAAA1111BBBB2222CCCC"
	got := conceal.Replace("0123456789abcdef 0123456789abcdef-more postgres://app:hunter@db/shop" + harmless)
	if want := "$SHORT_TOKEN $long_key $DATABASE_URL" + harmless; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
