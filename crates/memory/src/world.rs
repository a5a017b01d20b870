//! A project's world model, as a graph.

use std::collections::BTreeSet;

use protocol::{Edge, Memory, MemoryKind, Node, NodeKind, Project, UtteranceId, World};

use crate::{Reader, Relation, Result};

/// Someone who spoke about a project or was mentioned in it, and the last time that they were.
pub struct Involved {
    pub name: String,
    pub spoke: bool,
    utterance: UtteranceId,
}

#[derive(Default)]
struct Graph {
    nodes: BTreeSet<Node>,
    edges: Vec<Edge>,
}

impl Graph {
    /// Returns its id.
    fn node(&mut self, kind: NodeKind, key: &str, label: &str) -> String {
        let id = format!("{kind:?}:").to_lowercase() + key;
        self.nodes.insert(Node {
            kind,
            id: id.clone(),
            label: label.into(),
        });
        id
    }

    fn person(&mut self, name: &str) -> String {
        self.node(NodeKind::Person, name, name)
    }

    fn memory(&mut self, memory: &Memory) -> String {
        let kind = if memory.kind == MemoryKind::Decision {
            NodeKind::Decision
        } else {
            NodeKind::Fact
        };
        self.node(kind, &memory.id.0.to_string(), &memory.text)
    }

    fn join(&mut self, from: &str, relation: &str, to: &str, utterance: UtteranceId) {
        self.edges.push(Edge {
            from: from.into(),
            relation: relation.into(),
            to: to.into(),
            utterance,
        });
    }
}

impl Reader {
    /// `markdown` is the project's page.
    pub fn world(&self, project: Project, markdown: String) -> Result<World> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let mut graph = Graph::default();
        let root = graph.node(NodeKind::Project, &project.key, &project.key);
        for Involved {
            name,
            spoke,
            utterance,
        } in self.involved(&project.key)?
        {
            let person = graph.person(&name);
            graph.join(
                &person,
                if spoke {
                    "talks about"
                } else {
                    "is mentioned in"
                },
                &root,
                utterance,
            );
        }
        for stored in self.memories(Some(&project.key), true)? {
            let (memory, utterance) = (&stored.item, stored.item.source.utterance);
            let node = graph.memory(memory);
            graph.join(&node, "is about", &root, utterance);
            if let Some(speaker) = memory
                .source
                .speaker
                .as_deref()
                .filter(|name| !language::is_placeholder(name))
            {
                let person = graph.person(speaker);
                graph.join(&person, "said", &node, utterance);
            }
            for name in self.values::<String>(
                "SELECT name FROM mentions WHERE utterance = ?",
                [utterance.0],
            )? {
                let person = graph.person(&name);
                graph.join(&node, "mentions", &person, utterance);
            }
            if let Some(newer) = memory.superseded_by {
                let newer = self.memory(newer)?.item;
                let successor = graph.memory(&newer);
                graph.join(&successor, "supersedes", &node, newer.source.utterance);
            }
        }
        for Relation {
            utterance,
            subject,
            relation,
            object,
        } in self.relations(&project.key)?
        {
            let [from, to] = [subject, object].map(|name| match self.person(&name) {
                _ if name.eq_ignore_ascii_case(&project.key) => root.clone(),
                Ok(person) => graph.person(&person),
                Err(_) => graph.node(NodeKind::Thing, &name, &name),
            });
            graph.join(&from, &relation, &to, utterance);
        }
        Ok(World {
            project,
            markdown,
            nodes: graph.nodes.into_iter().collect(),
            edges: graph.edges,
        })
    }

    pub(crate) fn involved(&self, project: &str) -> Result<Vec<Involved>> {
        self.rows(include_str!("sql/involved.sql"), [project], |row| {
            Ok(Involved {
                name: row.get(0)?,
                spoke: row.get(1)?,
                utterance: UtteranceId(row.get(2)?),
            })
        })
    }

    pub(crate) fn relations(&self, project: &str) -> Result<Vec<Relation>> {
        let sql = "SELECT max(utterance), subject, relation, object FROM relations CROSS JOIN utterances ON id = utterance
            WHERE project = ? GROUP BY lower(subject), lower(relation), lower(object)";
        self.rows(sql, [project], |row| {
            Ok(Relation {
                utterance: UtteranceId(row.get(0)?),
                subject: row.get(1)?,
                relation: row.get(2)?,
                object: row.get(3)?,
            })
        })
    }
}
