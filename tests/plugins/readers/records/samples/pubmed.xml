<?xml version="1.0" ?>
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><Journal><JournalIssue><PubDate><Year>2019</Year></PubDate></JournalIssue><Title>Journal of Examples</Title></Journal>
<ArticleTitle>Graphs of <i>words</i>, and words of graphs</ArticleTitle><Abstract><AbstractText>We link words.</AbstractText></Abstract>
<AuthorList><Author><LastName>Alpha</LastName><ForeName>A.</ForeName></Author><Author><LastName>Béta</LastName><ForeName>B.</ForeName></Author></AuthorList></Article>
<KeywordList><Keyword>graph theory</Keyword><Keyword>café culture</Keyword><Keyword>text mining</Keyword></KeywordList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.9999/ex.1</ArticleId></ArticleIdList></PubmedData></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>2</PMID><Article><Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Journal of Examples</Title></Journal>
<ArticleTitle>"Quoted" titles</ArticleTitle><Abstract><AbstractText></AbstractText></Abstract>
<AuthorList><Author><LastName>Alpha</LastName><ForeName>A.</ForeName></Author></AuthorList></Article>
<KeywordList><Keyword>Graph Theory</Keyword><Keyword>R&amp;D</Keyword></KeywordList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.9999/ex.2</ArticleId></ArticleIdList></PubmedData></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>3</PMID><Article><Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Example Letters</Title></Journal>
<ArticleTitle>A note with no keywords</ArticleTitle><Abstract><AbstractText></AbstractText></Abstract>
<AuthorList></AuthorList></Article>
<KeywordList></KeywordList></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi"></ArticleId></ArticleIdList></PubmedData></PubmedArticle>
</PubmedArticleSet>
