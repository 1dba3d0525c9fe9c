// A fictional V1 graph with each quirk of the real ones, in the group $group.
WITH [i IN range(1, 1024) | 1.0 / i] AS vector, datetime('2025-12-01T09:00:00Z') AS start
CREATE
  (report:DocumentNode {name: 'report_20240315', uuid: randomUUID(), created_at: start, document_date: start,
    file_type: 'pdf', metadata: '{"desk": "law"}'}),
  (notes:DocumentNode {name: 'notes', uuid: randomUUID(), created_at: start, document_date: start,
    metadata: 'not JSON'}),
  (suits:SectionNode {header_path: 'Boston > Suits', doc_id: 'report_20240315', embedding: vector}),
  (root:SectionNode {header_path: 'ROOT', doc_id: 'report_20240315', embedding: vector}),
  (report)-[:TALKS_ABOUT]->(suits)-[:PART_OF]->(report),
  (inflation:TopicNode {name: 'Inflation', uuid: randomUUID(), embedding: vector, created_at: start}),
  (bonds:TopicNode {name: 'Municipal Bond', uuid: randomUUID(), embedding: vector, fibo_id: 'MunicipalBond',
    fibo_uri: 'https://spec.edmcouncil.org/fibo/ontology/SEC/Debt/Bonds/MunicipalBond'}),
  (suits)-[:DISCUSSES]->(inflation)-[:IS_DISCUSSED_IN]->(suits),
  (suits)-[:DISCUSSES]->(bonds)-[:IS_DISCUSSED_IN]->(suits),
  (heading:EntityNode {name: 'Apple', uuid: randomUUID(), embedding: vector, created_at: start}),
  (suits)-[:REPRESENTS]->(heading)-[:IS_REPRESENTED_IN]->(suits),

  (second:EpisodicNode {uuid: $group + 'a', content: 'Intel poached staff.\r\n\r\nSo Apple went to court.',
    source: 'report', created_at: start + duration('PT2S')}),
  (first:EpisodicNode {uuid: $group + 'b', content: 'Prices rose, and Altera failed.', source: 'report',
    created_at: start + duration('PT1S')}),
  (loose:EpisodicNode {uuid: $group + 'c', content: 'Apple has taken Intel to court.', created_at: start}),
  (suits)-[:CONTAINS]->(second), (root)-[:CONTAINS]->(first), (loose)-[:BELONGS_TO]->(notes),

  (apple:Entity {uri: 'urn:apple', name: 'Apple Inc.', summary: 'A firm', embedding: vector}),
  (intel:Entity {uri: 'urn:intel', name: 'Intel', summary: 'A firm', embedding: vector}),
  (altera:Entity {uri: 'urn:altera', name: 'Altera', summary: 'A firm', embedding: vector}),

  (sued:FactNode {uuid: $group + '1', content: 'Apple sued Intel', fact_type: 'SUED'}),
  (apple)-[:PERFORMED]->(sued)-[:TARGET]->(intel),
  (sued)-[:MENTIONED_IN]->(second), (sued)-[:MENTIONED_IN]->(loose),
  (poached:FactNode {uuid: $group + '2', content: 'Intel took staff from Apple', fact_type: 'statement'}),
  (intel)-[:PERFORMED]->(poached)-[:TARGET]->(apple), (poached)-[:MENTIONED_IN]->(second),
  (poached)-[:CAUSES {reasoning: 'The text says so', created_at: start}]->(sued),
  (failed:FactNode {uuid: $group + '3', content: 'Altera went bankrupt', fact_type: 'FILED_BANKRUPTCY'}),
  (altera)-[:PERFORMED]->(failed)-[:MENTIONED_IN]->(first),
  (caused:FactNode {uuid: $group + '4', content: 'Prices hurt Altera', fact_type: 'CAUSED'}),
  (altera)-[:PERFORMED]->(caused)-[:MENTIONED_IN]->(first),
  (hired:FactNode {uuid: $group + '5', content: 'Apple hired lawyers', fact_type: 'HIRED'}),
  (heading)-[:PERFORMED]->(hired)-[:MENTIONED_IN]->(loose),
  (unbacked:FactNode {uuid: $group + '6', content: 'Intel bought Altera', fact_type: 'ACQUIRED'}),
  (intel)-[:PERFORMED]->(unbacked)-[:TARGET]->(altera)

FOREACH (fact IN [sued, poached, failed, caused, hired, unbacked] |
  SET fact += {confidence: 1.0, embedding: vector, created_at: start, group_id: $group})
FOREACH (node IN [report, notes, suits, root, inflation, bonds, heading, first, second, loose, apple, intel, altera] |
  SET node.group_id = $group)
