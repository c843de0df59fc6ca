// Every exported string is a whole query, which scripts/check-queries.ts validates. Filters are written inline so
// that they are validated too. Page sizes keep each query under 10,000 points by Linear's documented formula.

export const RECENT_COUNT = 7;

const MORE = "pageInfo{hasNextPage endCursor}";
const STATES = `nodes{id name type} ${MORE}`;
const TEAM = `id key states(first:30){${STATES}}`;
const TEAMS = `nodes{${TEAM}} ${MORE}`;
const LABELS = `nodes{name parent{name}} ${MORE}`;
const RELATIONS = `nodes{type issue{id identifier updatedAt trashed state{name type}}} ${MORE}`;
const REPOSITORY_LABELS = `labels(first:3,filter:{or:[{name:{startsWithIgnoreCase:"repo"}},{parent:{name:{startsWithIgnoreCase:"repo"}}}]}){nodes{name parent{name}}}`;
const ANCESTOR = `id identifier title description updatedAt parent{id} ${REPOSITORY_LABELS}`;
const ISSUE = `id identifier title description url priority createdAt updatedAt archivedAt trashed
  team{id} state{name type} project{slugId} assignee{isMe} children(first:1){nodes{id}} parent{${ANCESTOR}}
  labels(first:8){${LABELS}} inverseRelations(first:8){${RELATIONS}}`;
const ISSUES = `nodes{${ISSUE}} ${MORE}`;
const COMMENTS = `nodes{id body createdAt issueId parentId user{name guest app} botActor{type} externalUser{id}} ${MORE}`;

const PROJECTS = `projects(first:1,filter:{slugId:{eq:$slug}}){nodes{id name teams(first:10){${TEAMS}}}}`;
const LABELLED = `project:{slugId:{eq:$slug}},assignee:$assignee,labels:{some:{or:[{name:{startsWithIgnoreCase:"agent-"}},{parent:{name:{eqIgnoreCase:"agent"}}}]}}`;
const ON_BOARD = `${LABELLED},state:{or:[{name:{eqIgnoreCase:$todo}},{name:{eqIgnoreCase:$inProgress}}]}`;
const BOARD_VARIABLES = "$slug:String!,$assignee:NullableUserFilter,$todo:String!,$inProgress:String!";
const MAYBE_MESSAGE = `or:[{parent:{null:false}},{body:{containsIgnoreCase:"@crew"}}]`;
const MESSAGE_FILTER = `{issue:{id:{in:$ids}},createdAt:{gte:$since},${MAYBE_MESSAGE}}`;
const IS_CLAIM = `parent:{null:true},body:{contains:"crew claim "}`;
const OTHERS_CLAIMS = `{issue:{${LABELLED},state:{name:{eqIgnoreCase:$inProgress}},id:{nin:$ids}},${IS_CLAIM}}`;
const CLAIM_COMMENTS = `nodes{id issueId body createdAt updatedAt} ${MORE}`;

function recent(issuesSince: string, commentsSince: string): string {
  return `recentIssues:issues(first:${RECENT_COUNT},orderBy:updatedAt,includeArchived:true,filter:{updatedAt:{gte:${issuesSince}}}){nodes{id updatedAt}}
recentComments:comments(first:${RECENT_COUNT},filter:{createdAt:{gte:${commentsSince}},${MAYBE_MESSAGE}})@include(if:$following){nodes{id issueId createdAt}}`;
}

export const BOARD = `query Board(${BOARD_VARIABLES},$alone:Boolean=false,$following:Boolean!,$ids:[ID!],$since:DateTimeOrDuration){
  ${recent('"-P1D"', '"-P1D"')}
  ${PROJECTS}
  board:issues(first:50,filter:{${ON_BOARD}})@skip(if:$alone){${ISSUES}}
  followed:issues(first:50,includeArchived:true,filter:{id:{in:$ids}})@include(if:$following){${ISSUES}}
  messages:comments(first:50,filter:${MESSAGE_FILTER})@include(if:$following){${COMMENTS}}
  claims:comments(first:50,filter:${OTHERS_CLAIMS})@skip(if:$alone){${CLAIM_COMMENTS}}
}`;

function probe(moreVariables: string, moreFields: string): string {
  return `query Probe(${BOARD_VARIABLES},$following:Boolean!,$i:DateTimeOrDuration,$c:DateTimeOrDuration${moreVariables}){${recent("$i", "$c")}
board:issues(first:3,orderBy:updatedAt,filter:{${ON_BOARD}}){nodes{id updatedAt}}${moreFields}}`;
}

export const PROBE = probe("", "");

export const PROBE_WITH_CLAIMS = probe(
  ",$others:[ID!]",
  `claims:comments(first:3,orderBy:updatedAt,filter:{issue:{id:{in:$others}},${IS_CLAIM}}){nodes{id updatedAt}}`,
);

export const OTHERS_CLAIMS_PAGE = `query OthersClaimsPage($slug:String!,$assignee:NullableUserFilter,$inProgress:String!,$ids:[ID!],$after:String){
  page:comments(first:250,after:$after,filter:${OTHERS_CLAIMS}){${CLAIM_COMMENTS}}}`;

export const BOARD_PAGE = `query BoardPage(${BOARD_VARIABLES},$after:String){
  page:issues(first:100,after:$after,filter:{${ON_BOARD}}){${ISSUES}}}`;

export const UNSTARTED_PAGE = `query UnstartedPage($slug:String!,$assignee:NullableUserFilter,$teams:[ID!],$after:String){
  page:issues(first:100,after:$after,filter:{${LABELLED},team:{id:{in:$teams}},state:{type:{eq:"unstarted"}}}){${ISSUES}}}`;

export const FOLLOWED_PAGE = `query FollowedPage($ids:[ID!],$after:String){
  page:issues(first:100,after:$after,includeArchived:true,filter:{id:{in:$ids}}){${ISSUES}}}`;

export const MESSAGES_PAGE = `query MessagesPage($ids:[ID!],$since:DateTimeOrDuration,$after:String){
  page:comments(first:250,after:$after,filter:${MESSAGE_FILTER}){${COMMENTS}}}`;

export const ANCESTORS_PAGE = `query AncestorsPage($ids:[ID!],$after:String){
  page:issues(first:100,after:$after,includeArchived:true,filter:{id:{in:$ids}}){nodes{${ANCESTOR}} ${MORE}}}`;

export const LONG_LISTS_COUNT = 20;
export const LONG_LISTS = `query LongLists($ids:[ID!]){
  issues(first:${LONG_LISTS_COUNT},includeArchived:true,filter:{id:{in:$ids}}){
    nodes{id labels(first:50){${LABELS}} inverseRelations(first:50){${RELATIONS}}}}}`;

export const LABELS_PAGE = `query LabelsPage($id:String!,$after:String){
  owner:issue(id:$id){page:labels(first:250,after:$after){${LABELS}}}}`;

export const RELATIONS_PAGE = `query RelationsPage($id:String!,$after:String){
  owner:issue(id:$id){page:inverseRelations(first:250,after:$after){${RELATIONS}}}}`;

export const PROJECT = `query Project($slug:String!){${PROJECTS}}`;

export const TEAMS_PAGE = `query TeamsPage($id:String!,$after:String){
  owner:project(id:$id){page:teams(first:50,after:$after){${TEAMS}}}}`;

export const STATES_PAGE = `query StatesPage($id:String!,$after:String){
  owner:team(id:$id){page:states(first:250,after:$after){${STATES}}}}`;

export const TICKET = `query Ticket($id:String!,$slug:String!){${PROJECTS} issue(id:$id){${ISSUE}}}`;

export const TICKETS_COUNT = 50;
export const TICKETS = `query Tickets($ids:[ID!],$slug:String!){${PROJECTS}
  page:issues(first:${TICKETS_COUNT},includeArchived:true,filter:{id:{in:$ids}}){${ISSUES}}}`;

export const PLACES = `query Places($ids:[ID!],$after:String){
  page:issues(first:50,after:$after,includeArchived:true,filter:{id:{in:$ids}}){nodes{id state{name} team{${TEAM}}} ${MORE}}}`;

export const CLAIMS = `query Claims($ids:[ID!],$after:String){
  page:comments(first:100,after:$after,filter:{id:{in:$ids}}){nodes{id issueId body} ${MORE}}}`;

export const HOLDS = `query Holds($ids:[ID!],$after:String){
  page:comments(first:100,after:$after,filter:{issue:{id:{in:$ids}},parent:{null:true},user:{isMe:{eq:true}},body:{contains:"crew hold "}}){
    nodes{id issueId body} ${MORE}}}`;

export const VIEWER = "query Viewer{viewer{id name email organization{name}}}";

export const ALL_PROJECTS = `query AllProjects($after:String){
  page:projects(first:20,after:$after){nodes{id name slugId url teams(first:4){${TEAMS}}} ${MORE}}}`;

export const ALL_LABELS = `query AllLabels($after:String){
  page:issueLabels(first:250,after:$after){nodes{id name isGroup parent{name} team{id}} ${MORE}}}`;
