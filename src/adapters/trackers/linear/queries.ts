// Every exported string is a whole query, which scripts/check-queries.ts validates. Filters are written inline so
// that they are validated too. Page sizes keep each query under 10,000 points by Linear's documented formula.

import { RELATIVE_COMMENTS } from "../../../domain/context.ts";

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
const USER = "{name guest app}";
const BOT = "botActor{name userDisplayName}";
const CREATOR = `user:creator${USER} externalUser:externalUserCreator{id}`;
const COMMENT = `id body createdAt issueId parentId user${USER} ${BOT} externalUser{id}`;
const COMMENTS = `nodes{${COMMENT}} ${MORE}`;

const PROJECTS = `projects(first:1,filter:{slugId:{eq:$slug}}){nodes{id name teams(first:10){${TEAMS}}}}`;
const LABELLED = `project:{slugId:{eq:$slug}},assignee:$assignee,labels:{some:{or:[{name:{startsWithIgnoreCase:"agent-"}},{parent:{name:{eqIgnoreCase:"agent"}}}]}}`;
const ON_BOARD = `${LABELLED},state:{or:[{name:{eqIgnoreCase:$todo}},{name:{eqIgnoreCase:$inProgress}}]}`;
const BOARD_VARIABLES = "$slug:String!,$assignee:NullableUserFilter,$todo:String!,$inProgress:String!";
const MAYBE_MESSAGE = `or:[{parent:{null:false}},{body:{containsIgnoreCase:"@crew"}}]`;
const MESSAGE_FILTER = `{issue:{id:{in:$ids}},createdAt:{gte:$since},${MAYBE_MESSAGE}}`;
const IS_CLAIM = `parent:{null:true},body:{contains:"crew claim "}`;
const OTHERS_CLAIMS = `{issue:{${LABELLED},state:{name:{eqIgnoreCase:$inProgress}},id:{nin:$ids}},${IS_CLAIM}}`;
const WAS_HELD = `{issue:{comments:{some:{body:{contains:"crew hold "}}}}}`;
const SAYS_HOW = ["@crew", "repo:", "repository:", "base:", "base**", "branch:", "deliver:"]
  .map((words) => `{body:{containsIgnoreCase:"${words}"}}`)
  .join(",");
const MAYBE_REPLY = `or:[${WAS_HELD},${SAYS_HOW}]`;
const REPLY_FILTER = `{issue:{${LABELLED},state:{name:{eqIgnoreCase:$todo}}},${MAYBE_REPLY}}`;
const CLAIM_COMMENTS = `nodes{id issueId body createdAt updatedAt} ${MORE}`;

function recent(issuesSince: string, commentsFilter: string, directive = ""): string {
  return `recentIssues:issues(first:${RECENT_COUNT},orderBy:updatedAt,includeArchived:true,filter:{updatedAt:{gte:${issuesSince}}}){nodes{id updatedAt}}
recentComments:comments(first:${RECENT_COUNT},filter:{${commentsFilter}})${directive}{nodes{id issueId createdAt}}`;
}

export const BOARD = `query Board(${BOARD_VARIABLES},$alone:Boolean=false,$whole:Boolean=true,$following:Boolean!,$ids:[ID!],$since:DateTimeOrDuration){
  ${recent('"-P1D"', 'createdAt:{gte:"-P1D"}')}
  ${PROJECTS}
  board:issues(first:50,filter:{${ON_BOARD}})@skip(if:$alone){${ISSUES}}
  followed:issues(first:50,includeArchived:true,filter:{id:{in:$ids}})@include(if:$following){${ISSUES}}
  messages:comments(first:50,filter:${MESSAGE_FILTER})@include(if:$following){${COMMENTS}}
  replies:comments(first:40,filter:${REPLY_FILTER})@include(if:$whole){${COMMENTS}}
  claims:comments(first:50,filter:${OTHERS_CLAIMS})@skip(if:$alone){${CLAIM_COMMENTS}}
}`;

/** Only while a ticket is held does it ask about more comments than could be messages. */
export function probe({ claims, holds }: { claims: boolean; holds: boolean }): string {
  const moreVariables = claims ? ",$others:[ID!]" : "";
  const moreFields = claims
    ? `claims:comments(first:3,orderBy:updatedAt,filter:{issue:{id:{in:$others}},${IS_CLAIM}}){nodes{id updatedAt}}`
    : "";
  const comments = `createdAt:{gte:$c},${holds ? MAYBE_MESSAGE.replace("[", `[${WAS_HELD},`) : MAYBE_MESSAGE}`;
  return `query Probe(${BOARD_VARIABLES},$following:Boolean!,$i:DateTimeOrDuration,$c:DateTimeOrDuration${moreVariables}){${recent("$i", comments, "@include(if:$following)")}
board:issues(first:3,orderBy:updatedAt,filter:{${ON_BOARD}}){nodes{id updatedAt}}${moreFields}}`;
}

export const WIDEST_PROBE = probe({ claims: true, holds: true });

export const REPLIES_PAGE = `query RepliesPage($slug:String!,$assignee:NullableUserFilter,$todo:String!,$after:String){
  page:comments(first:250,after:$after,filter:${REPLY_FILTER}){${COMMENTS}}}`;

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

export const TICKET = `query Ticket($id:String!,$slug:String!){${PROJECTS} issue(id:$id){${ISSUE}
  comments(first:250){${COMMENTS}}}}`;

export const TICKETS_COUNT = 50;
export const TICKETS = `query Tickets($ids:[ID!],$slug:String!){${PROJECTS}
  page:issues(first:${TICKETS_COUNT},includeArchived:true,filter:{id:{in:$ids}}){${ISSUES}}}`;

export const PLACES = `query Places($ids:[ID!],$after:String){
  page:issues(first:50,after:$after,includeArchived:true,filter:{id:{in:$ids}}){nodes{id state{name} team{${TEAM}}} ${MORE}}}`;

export const CLAIMS = `query Claims($ids:[ID!],$after:String){
  page:comments(first:100,after:$after,filter:{id:{in:$ids}}){nodes{id issueId body} ${MORE}}}`;

export const HOLDS = `query Holds($ids:[ID!],$after:String){
  page:comments(first:100,after:$after,filter:{issue:{id:{in:$ids}},parent:{null:true},user:{isMe:{eq:true}},body:{contains:"crew hold "}}){
    nodes{id issueId body issue{comments(first:2,filter:{body:{notContains:"crew claim "}}){nodes{id}}}} ${MORE}}}`;

export const PEOPLE = `query People($id:String!){
  issue(id:$id){assignee{name guest app active url} creator{name guest app active url}}}`;

const ATTACHMENT = `title url ${CREATOR}`;
const DOCUMENTS = `nodes{slugId title content url issue{id} user:creator${USER} editor:updatedBy${USER}} ${MORE}`;
const RELATIVES = `nodes{id identifier title description state{name} ${CREATOR} ${BOT}
  attachments(first:10){nodes{${ATTACHMENT}}} comments(first:${RELATIVE_COMMENTS}){nodes{${COMMENT}}}} ${MORE}`;
const OF_TICKETS = "filter:{issue:{id:{in:$ids}}}";
const RELATED = "includeArchived:true,filter:{id:{in:$relatedIds}}";

export const CONTEXT = `query Context($ids:[ID!],$relatedIds:[ID!]){
  own:issues(first:32,includeArchived:true,filter:{id:{in:$ids}}){nodes{id attachments(first:15){nodes{${ATTACHMENT}} ${MORE}}}}
  threads:comments(first:250,${OF_TICKETS}){${COMMENTS}}
  documents:documents(first:50,${OF_TICKETS}){${DOCUMENTS}}
  relatives:issues(first:64,${RELATED}){${RELATIVES}}
}`;

export const THREADS_PAGE = `query ThreadsPage($ids:[ID!],$after:String){
  page:comments(first:250,after:$after,${OF_TICKETS}){${COMMENTS}}}`;

export const DOCUMENTS_PAGE = `query DocumentsPage($ids:[ID!],$after:String){
  page:documents(first:50,after:$after,${OF_TICKETS}){${DOCUMENTS}}}`;

export const LINKED_DOCUMENTS = `query LinkedDocuments($slugIds:[String!],$after:String){
  page:documents(first:50,after:$after,filter:{slugId:{in:$slugIds}}){${DOCUMENTS}}}`;

export const RELATIVES_PAGE = `query RelativesPage($relatedIds:[ID!],$after:String){
  page:issues(first:64,after:$after,${RELATED}){${RELATIVES}}}`;

export const ATTACHMENTS_PAGE = `query AttachmentsPage($id:String!,$after:String){
  owner:issue(id:$id){page:attachments(first:250,after:$after){nodes{${ATTACHMENT}} ${MORE}}}}`;

export const HISTORY_PAGE = `query HistoryPage($id:String!,$after:String){
  owner:issue(id:$id){page:history(first:250,after:$after){
    nodes{updatedAt toTitle updatedDescription user:actor${USER} ${BOT} editors:descriptionUpdatedBy${USER}} ${MORE}}}}`;

export const VIEWER = "query Viewer{viewer{id name email organization{name}}}";

export const ALL_PROJECTS = `query AllProjects($after:String){
  page:projects(first:20,after:$after){nodes{id name slugId url teams(first:4){${TEAMS}}} ${MORE}}}`;

export const ALL_LABELS = `query AllLabels($after:String){
  page:issueLabels(first:250,after:$after){nodes{id name isGroup parent{name} team{id}} ${MORE}}}`;
