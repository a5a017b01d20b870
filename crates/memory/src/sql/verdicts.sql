-- The user's latest verdicts on suggestions.
SELECT wording, verdict != 'dismissed' AS is_wanted
FROM tasks JOIN remarks ON remarks.id = tasks.said
WHERE verdict != 'expired' AND wording IS NOT NULL
ORDER BY seq DESC
LIMIT 500
