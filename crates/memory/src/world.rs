//! World models, as a graph.

use std::collections::BTreeSet;

use protocol::{Edge, Graph, Memory, MemoryKind, Node, NodeKind, Project, UtteranceId, World};

use crate::memories::SHOWN;
use crate::{Reader, Relation, Result};

/// More decisions and facts than this cannot be told apart in one picture.
const MOST_DRAWN: usize = 3000;

/// Someone who spoke about a project or was mentioned in it, and the last time that they were.
pub struct Involved {
    pub name: String,
    pub spoke: bool,
    utterance: UtteranceId,
}

#[derive(Default)]
struct Drawing {
    nodes: BTreeSet<Node>,
    edges: Vec<Edge>,
}

impl Drawing {
    /// Returns its id.
    fn node(
        &mut self,
        kind: NodeKind,
        key: &str,
        label: &str,
        utterance: Option<UtteranceId>,
    ) -> String {
        let id = format!("{kind:?}:").to_lowercase() + key;
        self.nodes.insert(Node {
            kind,
            id: id.clone(),
            label: label.into(),
            utterance,
        });
        id
    }

    fn named(&mut self, kind: NodeKind, name: &str) -> String {
        self.node(kind, name, name, None)
    }

    fn memory(&mut self, memory: &Memory) -> String {
        let kind = if memory.kind == MemoryKind::Decision {
            NodeKind::Decision
        } else {
            NodeKind::Fact
        };
        self.node(
            kind,
            &memory.id.0.to_string(),
            &memory.text,
            Some(memory.source.utterance),
        )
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
        let Graph { nodes, edges, .. } = self.draw(Some(&project.key), usize::MAX >> 2)?;
        Ok(World {
            project,
            markdown,
            nodes,
            edges,
        })
    }

    /// Of one project, or of all of them and of what is filed under none.
    pub fn graph(&self, project: Option<&str>) -> Result<Graph> {
        self.draw(project, MOST_DRAWN)
    }

    fn draw(&self, project: Option<&str>, most: usize) -> Result<Graph> {
        let _snapshot = self.connection.unchecked_transaction()?;
        let mut drawing = Drawing::default();
        let projects = match project {
            Some(key) => vec![self.project(key)?],
            None => self.projects()?,
        };
        for Project { key, .. } in &projects {
            self.draw_project(&mut drawing, key)?;
        }
        let latest = format!(
            "WHERE {SHOWN} AND (?1 IS NULL OR memories.project = ?1) ORDER BY memories.id DESC LIMIT ?2"
        );
        let memories = self.memories_where(&latest, (project, most as i64 + 1))?;
        for memory in memories.iter().take(most).rev() {
            self.draw_memory(&mut drawing, &memory.item)?;
        }
        Ok(Graph {
            nodes: drawing.nodes.into_iter().collect(),
            edges: drawing.edges,
            is_cut: memories.len() > most,
        })
    }

    fn draw_project(&self, drawing: &mut Drawing, key: &str) -> Result<()> {
        let root = drawing.named(NodeKind::Project, key);
        for Involved {
            name,
            spoke,
            utterance,
        } in self.involved(key)?
        {
            let person = drawing.named(NodeKind::Person, &name);
            let relation = if spoke {
                "talks about"
            } else {
                "is mentioned in"
            };
            drawing.join(&person, relation, &root, utterance);
        }
        for Relation {
            utterance,
            subject,
            relation,
            object,
        } in self.relations(key)?
        {
            let [from, to] = [subject, object].map(|name| match self.person(&name) {
                _ if name.eq_ignore_ascii_case(key) => root.clone(),
                Ok(person) => drawing.named(NodeKind::Person, &person),
                Err(_) => drawing.named(NodeKind::Thing, &name),
            });
            drawing.join(&from, &relation, &to, utterance);
        }
        Ok(())
    }

    fn draw_memory(&self, drawing: &mut Drawing, memory: &Memory) -> Result<()> {
        let (node, utterance) = (drawing.memory(memory), memory.source.utterance);
        if let Some(key) = &memory.project {
            let project = drawing.named(NodeKind::Project, key);
            drawing.join(&node, "is about", &project, utterance);
        }
        let speaker = memory.source.speaker.as_deref();
        if let Some(speaker) = speaker.filter(|name| !language::is_placeholder(name)) {
            let person = drawing.named(NodeKind::Person, speaker);
            drawing.join(&person, "said", &node, utterance);
        }
        for name in self.values::<String>(
            "SELECT name FROM mentions WHERE utterance = ?",
            [utterance.0],
        )? {
            let person = drawing.named(NodeKind::Person, &name);
            drawing.join(&node, "mentions", &person, utterance);
        }
        if let Some(newer) = memory.superseded_by {
            let newer = self.memory(newer)?.item;
            let successor = drawing.memory(&newer);
            drawing.join(&successor, "supersedes", &node, newer.source.utterance);
        }
        Ok(())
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
