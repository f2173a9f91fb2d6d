package scripted

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// Pi knows the model as Provider/ID. It uses DefaultID unless told to use OtherID.
const (
	Provider  = "scripted"
	DefaultID = "scripted-model"
	OtherID   = "other-model"
)

// WriteConfig makes dir a Pi config folder (PI_CODING_AGENT_DIR) whose only provider is this model.
// Pi starts quietly there, and gives a failed request two quick retries.
func (m *Model) WriteConfig(dir string) error {
	var models []object
	for _, id := range []string{DefaultID, OtherID} {
		models = append(models, object{
			"id": id, "reasoning": true, "input": []string{"text", "image"}, "contextWindow": 200_000, "maxTokens": 16_000,
			"cost": object{"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}, // dollars per million tokens
		})
	}
	return errors.Join(
		os.MkdirAll(dir, 0o700),
		writeJSON(filepath.Join(dir, "models.json"), object{"providers": object{Provider: object{
			"baseUrl": m.url, "api": "openai-completions", "apiKey": "none", "models": models,
		}}}),
		writeJSON(filepath.Join(dir, "settings.json"), object{
			"defaultProvider": Provider, "defaultModel": DefaultID, "quietStartup": true,
			"retry": object{"maxRetries": 2, "baseDelayMs": 10},
		}),
	)
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
