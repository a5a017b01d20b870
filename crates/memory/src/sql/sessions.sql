SELECT *,
    (SELECT coalesce(sum(spoke), 0) FROM tallies WHERE session = sessions.id) AS utterances,
    (SELECT json_group_array(name ORDER BY spoke DESC, name) FROM tallies
        WHERE session = sessions.id AND spoke > 0 AND name != '') AS speakers,
    (SELECT group_concat(summary, ' ' ORDER BY first) FROM readings WHERE session = sessions.id) AS summary,
    EXISTS (SELECT * FROM switches WHERE name = 'paused') AS is_paused
FROM sessions
