package bundle

import (
	"strings"
	"testing"
)

// summed has the text and the sum that Node's JSON.stringify and crypto give.
const summed = `{
  "schemaVersion": 1,
  "manifest": {
    "runId": "team_1",
    "goal": "<a> & \"é\"` + "\u2028" + `\t😀 \ud800",
    "artifacts": [
      {
        "sha256": "kept"
      }
    ],
    "sha256": "d3414cbb7d792fa80cd961b603ecf5fe2e46091f77cb19184183172742cea0da"
  },
  "tasks": [],
  "events": [
    {
      "data": {
        "2": 0.1,
        "b": 1e+21,
        "a": {}
      }
    }
  ]
}`

func TestTheSumOfARunExportIsChecked(t *testing.T) {
	for text, sound := range map[string]bool{
		summed: true,
		"\ufeff" + strings.ReplaceAll(summed, "\n", "\r\n"):                                   true,
		strings.TrimSuffix(summed, "}") + `, "importedAt": "today", "importedFrom": "there"}`: true,
		strings.Replace(summed, "0.1", "0.2", 1):                                              false,
		strings.Replace(summed, "kept", "lost", 1):                                            false,
		strings.Replace(summed, "<a> &", "<a>&", 1):                                           false,
	} {
		_, err := openCrew(strings.NewReader(text), int64(len(text)))
		if (err == nil) != sound || err != nil && !strings.Contains(err.Error(), "sha256") {
			t.Errorf("got error %v for %s", err, text)
		}
	}
}
