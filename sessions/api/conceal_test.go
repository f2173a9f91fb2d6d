package api

import (
	"strings"
	"testing"

	"pimux/teams"
)

func TestOnlyKeysAreConcealed(t *testing.T) {
	harmless := []string{
		"POSTGRES_PASSWORD=postgres", "KEY_FILE=/home/9999999999999999/service.json", "COMMIT=fedcba9876543210fedcba98",
		"SITE=https://example.invalid:8080/a@b", "OAUTH_TOKEN_URL=https://example.invalid/0123456789abcde", "KEYCLOAK_ID=a123456789abcdef0",
		"SONAR_PROJECT_KEY=shop-api-2024-main",
	}
	keys := []string{"A_TOKEN=0123456789abcdef", "long_key=0123456789abcdef-more", "DATABASE_URL=postgres://u:hunter@db/x?a&b", `PGPASSWORD=a "long" <phrase>`}
	conceal := NewConcealer(append(keys, harmless...))
	for i, entry := range append(keys, harmless...) {
		name, value, _ := strings.Cut(entry, "=")
		want := value
		if i < len(keys) {
			want = "$" + name
		}
		if got := conceal.Replace(value); got != want {
			t.Errorf("%s became %q", entry, got)
		}
	}
}

func TestOnlyProseIsConcealed(t *testing.T) {
	const key = "0123456789abcdef"
	args := StartArgs{}
	args.Goal, args.Assignments = key, []teams.Assignment{{Task: key, Paths: []string{key}}}
	NewConcealer([]string{"KEY=" + key}).Args(&args)
	if a := args.Assignments[0]; args.Goal != "$KEY" || a.Task != "$KEY" || a.Paths[0] != key {
		t.Errorf("got %+v", args)
	}
}
